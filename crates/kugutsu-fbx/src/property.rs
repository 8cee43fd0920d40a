//! The typed, named values of an object: `Properties70`, or `Properties60` in older files.

use crate::record::{Record, Value, Values};
use glam::DVec3;
use kugutsu_core::Cause;

#[derive(Clone, Copy)]
pub struct Property<'a> {
    pub name: &'a [u8],
    record: Record<'a>,
}

/// The properties in an object's `record`, in the file's order.
pub fn properties_of<'a>(record: Record<'a>) -> impl Iterator<Item = Property<'a>> {
    let list = record.children().find(|child| child.is("Properties70") || child.is("Properties60"));
    list.into_iter().flat_map(|list| list.children()).map(|record| Property { name: record.label(), record })
}

impl<'a> Property<'a> {
    /// A property that an old file stores as a plain record, under its later name.
    pub fn renamed(name: &'static str, record: Record<'a>) -> Self {
        Self { name: name.as_bytes(), record }
    }

    /// The number of strings before the value: name, type, in version 7 a label, and flags.
    fn preamble(&self) -> usize {
        match self.record.name {
            b"P" => 4,
            b"Property" => 3,
            _ => 0,
        }
    }

    pub fn malformed(&self, problem: &str) {
        self.record.fail(Cause::Malformed(format!("{} {problem}", self.name.escape_ascii())));
    }

    pub fn type_name(&self) -> &'a [u8] {
        self.record.values().nth(1).and_then(Value::bytes).unwrap_or_default()
    }

    /// Whether an artist added it.
    pub fn is_user_defined(&self) -> bool {
        let flags = self.record.values().take(self.preamble()).last().and_then(Value::bytes);
        flags.is_some_and(|flags| flags.contains(&b'U'))
    }

    pub fn values(&self) -> std::iter::Skip<Values<'a>> {
        self.record.values().skip(self.preamble())
    }

    /// Its numbers, up to the first that is not finite.
    pub fn numbers(&self) -> impl Iterator<Item = f64> + use<'a> {
        self.values().filter_map(Value::number).take_while(|number| number.abs() < 1e30)
    }

    pub fn number(&self) -> Option<f64> {
        self.numbers().next()
    }

    pub fn vector(&self) -> Option<DVec3> {
        let mut numbers = self.numbers();
        Some(DVec3::new(numbers.next()?, numbers.next()?, numbers.next()?))
    }

    pub fn string(&self) -> Option<&'a [u8]> {
        self.values().find_map(Value::bytes)
    }
}

/// An object's properties over the defaults of its class, for look-up by name.
#[derive(Default)]
pub struct Properties<'a> {
    pub own: Vec<Property<'a>>,
    pub defaults: &'a [Property<'a>],
}

impl<'a> Properties<'a> {
    pub fn of(record: Record<'a>) -> Self {
        Self { own: properties_of(record).collect(), defaults: &[] }
    }

    /// Adds the records that files before version 6 have in place of properties, given as (record, property).
    pub fn with_old_names(mut self, record: Record<'a>, names: &[(&str, &'static str)]) -> Self {
        let renamed = |child: Record<'a>| Some(Property::renamed(names.iter().find(|name| child.is(name.0))?.1, child));
        self.own.splice(..0, record.children().filter_map(renamed));
        self
    }

    /// The property, if the object itself states it. Of two with one name, the later counts.
    pub fn stated(&self, name: &str) -> Option<&Property<'a>> {
        self.own.iter().rfind(|property| property.name == name.as_bytes())
    }

    pub fn get(&self, name: &str) -> Option<&Property<'a>> {
        self.stated(name).or_else(|| self.defaults.iter().find(|property| property.name == name.as_bytes()))
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name)?.number()
    }

    /// The number that the first of `names` to be stated has, or else the first default.
    pub fn any_number(&self, names: &[&str]) -> Option<f64> {
        let stated = names.iter().find_map(|name| self.stated(name)?.number());
        stated.or_else(|| names.iter().find_map(|name| self.number(name)))
    }

    pub fn integer(&self, name: &str) -> Option<i64> {
        self.number(name).map(|number| number as i64)
    }

    pub fn vector(&self, name: &str) -> Option<DVec3> {
        self.get(name)?.vector()
    }

    pub fn string(&self, name: &str) -> &'a [u8] {
        self.get(name).and_then(Property::string).unwrap_or_default()
    }
}
