//! Photoshop documents: the flattened image that follows the layers.
//!
//! Texture artists keep masks in extra channels, which general-purpose decoders refuse or take for transparency.

use super::{DecodeError, Format, Header, unreadable};

const GREYSCALE: usize = 1;
const INDEXED: usize = 2;
const RGB: usize = 3;
const CMYK: usize = 4;

pub(super) struct Psd<'a> {
    pub header: Header,
    mode: usize,
    channels: usize,
    sample_bytes: usize,
    palette: &'a [u8],
    /// The compression method, then one plane for each channel.
    data: &'a [u8],
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8], DecodeError> {
    bytes.split_off(..count).ok_or(DecodeError::Truncated)
}

fn number(bytes: &mut &[u8], size: usize) -> Result<usize, DecodeError> {
    Ok(take(bytes, size)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

fn section<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], DecodeError> {
    let length = number(bytes, 4)?;
    take(bytes, length)
}

fn color_channels(mode: usize) -> usize {
    if mode >= RGB { mode } else { 1 }
}

impl<'a> Psd<'a> {
    pub fn open(mut bytes: &'a [u8]) -> Result<Self, DecodeError> {
        let bytes = &mut bytes;
        take(bytes, 12)?;
        let (channels, height, width) = (number(bytes, 2)?, number(bytes, 4)? as u32, number(bytes, 4)? as u32);
        let (depth, mode) = (number(bytes, 2)?, number(bytes, 2)?);
        let (palette, _resources, layers) = (section(bytes)?, section(bytes)?, section(bytes)?);
        if ![8, 16].contains(&depth) || !(GREYSCALE..=CMYK).contains(&mode) {
            return Err(unreadable("only grey, indexed, RGB and CMYK documents of 8 or 16 bits are read"));
        }
        if channels < color_channels(mode) || mode == INDEXED && palette.len() < 768 {
            return Err(unreadable("a colour channel is missing"));
        }
        // The first extra channel is transparency if the layer count is negative. With no layers, it can be nothing else.
        let is_transparency = !matches!(layers, [a, b, c, d, 0..0x80, ..] if [*a, *b, *c, *d] != [0; 4]);
        let has_alpha = channels > color_channels(mode) && is_transparency;
        let header = Header { format: Format::Psd, width, height, has_color: mode != GREYSCALE, has_alpha };
        Ok(Self { header, mode, channels, sample_bytes: depth / 8, palette, data: bytes })
    }

    pub fn pixels(&self) -> Result<Vec<[u8; 4]>, DecodeError> {
        let (count, colors) = (self.header.width as usize * self.header.height as usize, color_channels(self.mode));
        let length = count.saturating_mul(self.sample_bytes * (colors + usize::from(self.header.has_alpha)));
        let (data, unpacked) = (&mut { self.data }, &mut Vec::new());
        let planes = match number(data, 2)? {
            0 => take(data, length)?,
            1 => {
                let _row_lengths = take(data, (2 * self.channels).saturating_mul(self.header.height as usize))?;
                unpack_bits(data, length, unpacked)?;
                unpacked
            }
            _ => return Err(unreadable("the flattened image is deflated")),
        };
        let pixel = |index: usize| {
            let sample = |channel: usize| planes[(channel * count + index) * self.sample_bytes];
            let color: [u8; 3] = std::array::from_fn(|channel| match self.mode {
                GREYSCALE => sample(0),
                INDEXED => self.palette[channel * 256 + usize::from(sample(0))],
                RGB => sample(channel),
                _ => (u32::from(sample(channel)) * u32::from(sample(3)) / 255) as u8,
            });
            let alpha = if self.header.has_alpha { sample(colors) } else { u8::MAX };
            let [red, green, blue] = color.map(|value| without_white(value, alpha));
            [red, green, blue, alpha]
        };
        Ok((0..count).map(pixel).collect())
    }
}

/// The flattened image has been blended over white.
fn without_white(value: u8, alpha: u8) -> u8 {
    match alpha {
        0 | u8::MAX => value,
        _ => 255_u32.saturating_sub(u32::from(255 - value) * 255 / u32::from(alpha)) as u8,
    }
}

fn unpack_bits(data: &mut &[u8], length: usize, out: &mut Vec<u8>) -> Result<(), DecodeError> {
    while out.len() < length {
        match number(data, 1)? {
            literal @ ..128 => out.extend_from_slice(take(data, literal + 1)?),
            128 => {}
            run => out.resize(out.len() + 257 - run, take(data, 1)?[0]),
        }
    }
    Ok(())
}
