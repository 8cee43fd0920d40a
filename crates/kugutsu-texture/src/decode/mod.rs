//! From the bytes of an image file to pixels.

mod dds;
mod psd;

use crate::Bitmap;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use kugutsu_core::{Cause, Limit, Limits};
use std::io::Cursor;

/// The image formats that can be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are the formats' own")]
pub enum Format {
    Png,
    Jpeg,
    Tga,
    Bmp,
    Dds,
    Tiff,
    Gif,
    WebP,
    Psd,
}

impl Format {
    /// How many of a file's first bytes [`Format::of`] looks at.
    pub(crate) const SIGNATURE_BYTES: u64 = 18;

    /// The format of the file that starts with `bytes`, whatever it is called.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        Some(match bytes {
            [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => Self::Png,
            [0xff, 0xd8, 0xff, ..] => Self::Jpeg,
            [b'B', b'M', _, _, _, _, _, _, _, _, _, _, _, _, 12..=124, 0, 0, 0, ..] => Self::Bmp,
            [b'D', b'D', b'S', b' ', 124, 0, 0, 0, ..] => Self::Dds,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Self::Gif,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::WebP,
            [b'8', b'B', b'P', b'S', 0, 1, ..] => Self::Psd,
            // TGA has no signature, but few values are valid for its palette flag, image type and depth.
            [_, 0 | 1, 1..=3 | 9..=11, _, _, _, _, _, _, _, _, _, _, _, _, _, 8 | 15 | 16 | 24 | 32, _, ..] => {
                Self::Tga
            }
            _ => return None,
        })
    }

    /// The usual file extension, without a dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpg",
            Self::Tga => "tga",
            Self::Bmp => "bmp",
            Self::Dds => "dds",
            Self::Tiff => "tif",
            Self::Gif => "gif",
            Self::WebP => "webp",
            Self::Psd => "psd",
        }
    }
}

/// Why an image cannot be decoded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes are in none of the formats.
    #[error("not a PNG, JPEG, TGA, BMP, DDS, TIFF, GIF, WebP or PSD image")]
    NotAnImage,
    /// The file stops before its last pixel.
    #[error("the image file is cut short")]
    Truncated,
    /// The file is damaged, or uses a part of its format that is not read.
    #[error("the image cannot be decoded: {0}")]
    Unreadable(String),
    /// It has more pixels than [`Limit::ImagePixels`] allows.
    #[error(transparent)]
    PastLimit(#[from] Cause),
}

fn unreadable(reason: impl ToString) -> DecodeError {
    DecodeError::Unreadable(reason.to_string().trim_end().to_owned())
}

/// What an image file says before its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The file's format.
    pub format: Format,
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// It can hold colours other than grey.
    pub has_color: bool,
    /// It can hold transparency.
    pub has_alpha: bool,
}

impl Header {
    /// Reads the header of the image file in `bytes`, and decodes no pixel.
    pub fn read(bytes: &[u8], limits: &Limits) -> Result<Self, DecodeError> {
        Ok(open(bytes, limits)?.0)
    }
}

/// Decodes the image file in `bytes`. Of several frames, layers or mipmaps, it gives what a viewer shows first.
pub fn decode(bytes: &[u8], limits: &Limits) -> Result<Bitmap, DecodeError> {
    let (Header { width, height, .. }, decoder) = open(bytes, limits)?;
    let pixels = match decoder {
        Decoder::Dds(dds) => dds.pixels()?,
        Decoder::Psd(psd) => psd.pixels()?,
        Decoder::Common(decoder) => {
            let bytes = DynamicImage::from_decoder(decoder).map_err(unreadable)?.into_rgba8().into_raw();
            bytemuck::try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| bytes.as_chunks().0.to_vec())
        }
    };
    Ok(Bitmap { width, height, pixels })
}

enum Decoder<'a> {
    Common(Box<dyn ImageDecoder + 'a>),
    Dds(dds::Dds<'a>),
    Psd(psd::Psd<'a>),
}

fn open<'a>(bytes: &'a [u8], limits: &Limits) -> Result<(Header, Decoder<'a>), DecodeError> {
    let format = Format::of(bytes).ok_or(DecodeError::NotAnImage)?;
    let (header, decoder) = match format {
        Format::Dds => dds::Dds::open(bytes).map(|dds| (dds.header, Decoder::Dds(dds)))?,
        Format::Psd => psd::Psd::open(bytes).map(|psd| (psd.header, Decoder::Psd(psd)))?,
        _ => {
            let common = ImageFormat::from_extension(format.extension()).ok_or(DecodeError::NotAnImage)?;
            let mut reader = ImageReader::with_format(Cursor::new(bytes), common);
            let mut allowed = image::Limits::no_limits();
            // Decoders count pixels against this, at up to sixteen bytes each. For PNG it bounds inflated metadata.
            let for_pixels = if format == Format::Png { 0 } else { limits.get(Limit::ImagePixels).saturating_mul(16) };
            allowed.max_alloc = Some(for_pixels.saturating_add(1 << 26));
            reader.limits(allowed);
            let decoder = reader.into_decoder().map_err(unreadable)?;
            let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
            let header = Header { format, width, height, has_color: color.has_color(), has_alpha: color.has_alpha() };
            (header, Decoder::Common(Box::new(decoder)))
        }
    };
    let pixels = u64::from(header.width) * u64::from(header.height);
    limits.check(Limit::ImagePixels, pixels)?;
    match pixels {
        0 => Err(unreadable("it has no pixels")),
        _ if is_cut_short(format, bytes, pixels) => Err(DecodeError::Truncated),
        _ => Ok((header, decoder)),
    }
}

/// Tells without decoding, since PNG and JPEG are passed on undecoded, and decoders allocate before they read.
fn is_cut_short(format: Format, bytes: &[u8], pixels: u64) -> bool {
    let ends_with = |marker: &[u8]| bytes.windows(marker.len()).rev().any(|window| window == marker);
    // The most pixels that each format's compression gets into a byte.
    let holds = |density: u64| pixels / density <= bytes.len() as u64;
    match format {
        Format::Png => !ends_with(b"IEND") || !holds(8 * 1032),
        Format::Jpeg => !ends_with(&[0xff, 0xd9]) || !holds(1024),
        Format::Bmp => !holds(1024),
        Format::Tga => !holds(64),
        _ => false,
    }
}
