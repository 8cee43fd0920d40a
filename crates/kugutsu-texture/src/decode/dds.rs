//! DirectDraw surfaces: the top mipmap of the first face, block-compressed or in any of Direct3D 9's bit layouts.

use super::{DecodeError, Format, Header, unreadable};

// Flags of DDS_PIXELFORMAT.
const HAS_ALPHA: u32 = 0x1 | 0x2;
const HAS_FOUR_CC: u32 = 0x4;
const LUMINANCE: u32 = 0x2_0000;

pub(super) struct Dds<'a> {
    pub header: Header,
    layout: Layout,
    data: &'a [u8],
}

#[derive(Clone, Copy)]
enum Layout {
    /// Tiles of 4 by 4 pixels.
    Blocks { bytes: usize, decode: fn(&[u8]) -> Tile },
    /// Little-endian pixels, with a mask for each of red, green, blue and alpha.
    Masks { bytes: usize, masks: [u32; 4] },
}

type Tile = [[u8; 4]; 16];

const BC1: Layout = Layout::Blocks { bytes: 8, decode: |block| rgba_tile(block, bcdec_rs::bc1) };
const BC2: Layout = Layout::Blocks { bytes: 16, decode: |block| rgba_tile(block, bcdec_rs::bc2) };
const BC3: Layout = Layout::Blocks { bytes: 16, decode: |block| rgba_tile(block, bcdec_rs::bc3) };
const BC4: Layout = Layout::Blocks { bytes: 8, decode: grey_tile };
const BC5: Layout = Layout::Blocks { bytes: 16, decode: normal_tile };
const BC7: Layout = Layout::Blocks { bytes: 16, decode: |block| rgba_tile(block, bcdec_rs::bc7) };

impl<'a> Dds<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        let word = |offset: usize| match bytes.get(offset..).and_then(<[u8]>::first_chunk) {
            Some(word) => Ok(u32::from_le_bytes(*word)),
            None => Err(DecodeError::Truncated),
        };
        let (height, width, flags) = (word(12)?, word(16)?, word(80)?);
        let (layout, start) = match &word(84)?.to_le_bytes() {
            _ if flags & HAS_FOUR_CC == 0 => {
                let (bits, red) = (word(88)?, word(92)?);
                let [green, blue] = if flags & LUMINANCE == 0 { [word(96)?, word(100)?] } else { [red; 2] };
                let alpha = if flags & HAS_ALPHA == 0 { 0 } else { word(104)? };
                if ![8, 16, 24, 32].contains(&bits) {
                    return Err(unreadable(format_args!("DDS pixels of {bits} bits are not read")));
                }
                (Layout::Masks { bytes: bits as usize / 8, masks: [red, green, blue, alpha] }, 128)
            }
            b"DXT1" => (BC1, 128),
            b"DXT2" | b"DXT3" => (BC2, 128),
            b"DXT4" | b"DXT5" => (BC3, 128),
            b"ATI1" | b"BC4U" => (BC4, 128),
            b"ATI2" | b"BC5U" => (BC5, 128),
            b"DX10" => (dxgi_layout(word(128)?)?, 148),
            other => return Err(unreadable(format_args!("the DDS format {} is not read", other.escape_ascii()))),
        };
        let has_alpha = !matches!(layout, Layout::Masks { masks: [.., 0], .. });
        let header = Header { format: Format::Dds, width, height, has_color: true, has_alpha };
        Ok(Self { header, layout, data: bytes.get(start..).ok_or(DecodeError::Truncated)? })
    }

    pub fn pixels(&self) -> Result<Vec<[u8; 4]>, DecodeError> {
        let (width, height) = (self.header.width as usize, self.header.height as usize);
        let units = |count: usize, bytes: usize| match self.data.get(..count.saturating_mul(bytes)) {
            Some(data) => Ok(data.chunks_exact(bytes)),
            None => Err(DecodeError::Truncated),
        };
        match self.layout {
            Layout::Masks { bytes, masks } => Ok(units(width * height, bytes)?.map(|it| unmask(it, masks)).collect()),
            Layout::Blocks { bytes, decode } => {
                let across = width.div_ceil(4);
                let blocks = units(across * height.div_ceil(4), bytes)?;
                let mut pixels = vec![[0; 4]; width * height];
                for (index, tile) in blocks.map(decode).enumerate() {
                    let (left, top) = (index % across * 4, index / across * 4);
                    let kept = 4.min(width - left);
                    for (row, tile_row) in pixels[top * width..].chunks_mut(width).zip(tile.chunks(4)) {
                        row[left..left + kept].copy_from_slice(&tile_row[..kept]);
                    }
                }
                Ok(pixels)
            }
        }
    }
}

/// The numbers are those of `DXGI_FORMAT`.
fn dxgi_layout(format: u32) -> Result<Layout, DecodeError> {
    Ok(match format {
        27..=29 => Layout::Masks { bytes: 4, masks: [0xff, 0xff00, 0xff_0000, 0xff00_0000] },
        60 | 61 => Layout::Masks { bytes: 1, masks: [0xff, 0xff, 0xff, 0] },
        70..=72 => BC1,
        73..=75 => BC2,
        76..=78 => BC3,
        79 | 80 => BC4,
        82 | 83 => BC5,
        85 => Layout::Masks { bytes: 2, masks: [0xf800, 0x07e0, 0x001f, 0] },
        86 => Layout::Masks { bytes: 2, masks: [0x7c00, 0x03e0, 0x001f, 0x8000] },
        87 | 90 | 91 => Layout::Masks { bytes: 4, masks: [0xff_0000, 0xff00, 0xff, 0xff00_0000] },
        88 | 92 | 93 => Layout::Masks { bytes: 4, masks: [0xff_0000, 0xff00, 0xff, 0] },
        97..=99 => BC7,
        _ => return Err(unreadable(format_args!("DXGI format {format} is not read"))),
    })
}

fn unmask(bytes: &[u8], masks: [u32; 4]) -> [u8; 4] {
    let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
    std::array::from_fn(|channel| match masks[channel] {
        0 => [0, 0, 0, u8::MAX][channel],
        mask => ((bits & mask) as f32 / mask as f32 * 255.0 + 0.5) as u8,
    })
}

fn rgba_tile(block: &[u8], decode: fn(&[u8], &mut [u8], usize)) -> Tile {
    let mut tile = Tile::default();
    decode(block, tile.as_flattened_mut(), 16);
    tile
}

fn grey_tile(block: &[u8]) -> Tile {
    let mut tile = [0; 16];
    bcdec_rs::bc4(block, &mut tile, 4, false);
    tile.map(|grey| [grey, grey, grey, u8::MAX])
}

/// Two channels hold a normal map, whose third follows from its unit length.
fn normal_tile(block: &[u8]) -> Tile {
    let mut tile = [[0; 2]; 16];
    bcdec_rs::bc5(block, tile.as_flattened_mut(), 8, false);
    tile.map(|[red, green]| {
        let [x, y] = [red, green].map(|it| f32::from(it) / 127.5 - 1.0);
        [red, green, ((1.0 - x * x - y * y).max(0.0).sqrt() * 127.5 + 128.0) as u8, u8::MAX]
    })
}
