//! JSON that is written as it is built: a large scene has millions of values, and a tree of them is slow.

/// A value that can be written as JSON.
pub(super) trait Json {
    fn write(&self, out: &mut Vec<u8>);

    /// Whether an object leaves it out. glTF forbids empty lists, and has no use for empty names.
    fn is_absent(&self) -> bool {
        false
    }
}

macro_rules! scalars {
    ($($scalar:ty),*) => {$(
        impl Json for $scalar {
            fn write(&self, out: &mut Vec<u8>) {
                serde_json::to_writer(out, self).expect("memory takes any bytes");
            }
        }
    )*};
}

scalars!(bool, u32, usize, i64, f32, f64);

impl Json for str {
    fn write(&self, out: &mut Vec<u8>) {
        serde_json::to_writer(out, self).expect("memory takes any bytes");
    }
}

impl<T: Json + ?Sized> Json for &T {
    fn write(&self, out: &mut Vec<u8>) {
        T::write(self, out);
    }

    fn is_absent(&self) -> bool {
        T::is_absent(self)
    }
}

impl<T: Json> Json for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Some(value) => value.write(out),
            None => out.extend(b"null"),
        }
    }

    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

impl<T: Json> Json for [T] {
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().collect::<List>().write(out);
    }

    fn is_absent(&self) -> bool {
        self.is_empty()
    }
}

impl<T: Json, const N: usize> Json for [T; N] {
    fn write(&self, out: &mut Vec<u8>) {
        self.as_slice().write(out);
    }
}

/// The members of an object, without its braces.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Object(Vec<u8>);

impl Object {
    pub fn new() -> Self {
        Self(Vec::with_capacity(120))
    }

    pub fn of(key: &str, value: impl Json) -> Self {
        Self::new().with(key, value)
    }

    pub fn named(name: &str) -> Self {
        Self::new().with_unless("name", name, "")
    }

    /// Adds a member, unless it is `None` or empty.
    pub fn with(mut self, key: &str, value: impl Json) -> Self {
        if !value.is_absent() {
            if !self.0.is_empty() {
                self.0.push(b',');
            }
            key.write(&mut self.0);
            self.0.push(b':');
            value.write(&mut self.0);
        }
        self
    }

    /// Adds a member, unless it has its default value.
    pub fn with_unless<T: Json + PartialEq>(self, key: &str, value: T, default: T) -> Self {
        if value == default { self } else { self.with(key, value) }
    }
}

impl Json for Object {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(b'{');
        out.extend_from_slice(&self.0);
        out.push(b'}');
    }

    fn is_absent(&self) -> bool {
        self.0.is_empty()
    }
}

/// The items of an array, without its brackets.
#[derive(Default)]
pub(super) struct List {
    items: Vec<u8>,
    count: usize,
}

impl List {
    /// Appends `item`, and gives its index.
    pub fn push(&mut self, item: impl Json) -> usize {
        if self.count > 0 {
            self.items.push(b',');
        }
        item.write(&mut self.items);
        self.count += 1;
        self.count - 1
    }
}

impl<T: Json> FromIterator<T> for List {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::default();
        items.into_iter().for_each(|item| _ = list.push(item));
        list
    }
}

impl Json for List {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(b'[');
        out.extend_from_slice(&self.items);
        out.push(b']');
    }

    fn is_absent(&self) -> bool {
        self.count == 0
    }
}

/// A [`List`] in which equal objects occur once.
#[derive(Default)]
pub(super) struct Set {
    pub list: List,
    places: foldhash::HashMap<Object, usize>,
}

impl Set {
    /// The index of `item`, which is appended if it is new.
    pub fn insert(&mut self, item: Object) -> usize {
        *self.places.entry(item).or_insert_with_key(|item| self.list.push(item))
    }
}
