//! Writes the binary form of an ASCII test file.

use base64::Engine;

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Plain,
    Deflated,
    BigEndian,
}

struct Writer<'a> {
    tokens: std::iter::Peekable<std::vec::IntoIter<&'a str>>,
    flavour: Flavour,
    is_wide: bool,
    out: Vec<u8>,
}

fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches([' ', '\n', ',']);
        let size = match rest.as_bytes() {
            [] => return tokens,
            [b';', ..] => rest.find('\n').unwrap(),
            [b'"', ..] => rest[1..].find('"').unwrap() + 2,
            _ => rest.find([' ', '\n', ',']).unwrap_or(rest.len()),
        };
        tokens.extend(Some(&rest[..size]).filter(|token| !token.starts_with(';')));
        rest = &rest[size..];
    }
}

pub fn to_binary(text: &str, flavour: Flavour) -> Vec<u8> {
    let stated: u32 = text.split("FBXVersion: ").nth(1).unwrap()[..4].parse().unwrap();
    let is_wide = stated >= 7400 && flavour == Flavour::Deflated;
    let mut writer = Writer {
        tokens: tokens(text).into_iter().peekable(),
        flavour,
        is_wide,
        out: b"Kaydara FBX Binary  \0\x1a".to_vec(),
    };
    writer.out.push(u8::from(flavour == Flavour::BigEndian));
    writer.put(&if is_wide { 7500 } else { stated }.to_le_bytes());
    writer.list();
    writer.out
}

impl Writer<'_> {
    fn ordered(&self, little: &[u8]) -> Vec<u8> {
        if self.flavour == Flavour::BigEndian { little.iter().rev().copied().collect() } else { little.to_vec() }
    }

    fn put(&mut self, little: &[u8]) {
        self.out.extend(self.ordered(little));
    }

    fn list(&mut self) {
        let word = if self.is_wide { 8 } else { 4 };
        while let Some(name) = self.tokens.next().and_then(|token| token.strip_suffix(':')) {
            let start = self.out.len();
            self.out.resize(start + 3 * word, 0);
            self.out.push(name.len() as u8);
            self.out.extend(name.bytes());
            let (values_start, mut count) = (self.out.len(), 0);
            while let Some(token) = self.tokens.next_if(|token| !token.ends_with([':', '{', '}'])) {
                self.value(name, token);
                count += 1;
            }
            let size = self.out.len() - values_start;
            if self.tokens.next_if_eq(&"{").is_some() {
                self.list();
            }
            let header =
                [self.out.len(), count, size].map(|it| self.ordered(&(it as u64).to_le_bytes()[..word])).concat();
            self.out[start..][..3 * word].copy_from_slice(&header);
        }
        self.out.resize(self.out.len() + 3 * word + 1, 0);
    }

    fn value(&mut self, name: &str, token: &str) {
        if token.starts_with('*') {
            self.array(name);
        } else if let Some(text) = token.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
            let bytes = match text.split_once("::") {
                _ if name == "Content" => base64::engine::general_purpose::STANDARD.decode(text).unwrap(),
                Some((class, name)) => format!("{name}\0\x01{class}").into_bytes(),
                None => text.into(),
            };
            self.out.push(b'S');
            self.put(&(bytes.len() as u32).to_le_bytes());
            self.out.extend(bytes);
        } else if let Ok(integer) = token.parse::<i64>() {
            self.out.push(b'L');
            self.put(&integer.to_le_bytes());
        } else if let Ok(float) = token.parse::<f64>() {
            self.out.push(b'D');
            self.put(&float.to_le_bytes());
        } else {
            self.out.extend([b'C', token.as_bytes()[0]]);
        }
    }

    fn array(&mut self, name: &str) {
        let numbers: Vec<&str> = self.tokens.by_ref().take_while(|&token| token != "}").skip(2).collect();
        let kind = match name {
            "KeyTime" => b'l',
            "KeyValueFloat" | "KeyAttrDataFloat" => b'f',
            _ if numbers.iter().all(|number| number.parse::<i32>().is_ok()) => b'i',
            _ => b'd',
        };
        let bytes = |number: &&str| match kind {
            b'l' => self.ordered(&number.parse::<i64>().unwrap().to_le_bytes()),
            b'd' => self.ordered(&number.parse::<f64>().unwrap().to_le_bytes()),
            _ if name == "KeyValueFloat" => self.ordered(&number.parse::<f32>().unwrap().to_le_bytes()),
            _ => self.ordered(&number.parse::<i32>().unwrap().to_le_bytes()),
        };
        let mut data: Vec<u8> = numbers.iter().flat_map(bytes).collect();
        if self.flavour == Flavour::Deflated {
            let mut room = vec![0; zlib_rs::compress_bound(data.len())];
            data = zlib_rs::compress_slice(&mut room, &data, Default::default()).0.to_vec();
        }
        self.out.push(kind);
        for word in [numbers.len(), usize::from(self.flavour == Flavour::Deflated), data.len()] {
            self.put(&(word as u32).to_le_bytes());
        }
        self.out.extend(data);
    }
}
