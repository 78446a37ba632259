//! A buffer that stops growing at the result cap, so that a huge value is given up on early.

use std::io;

pub(super) struct Capped {
    /// What has been written is in `..length`; the rest is room for more.
    bytes: Vec<u8>,
    length: usize,
    cap: usize,
}

impl Capped {
    pub fn new(cap: usize) -> Self {
        Self {
            bytes: vec![0; 256],
            length: 0,
            cap,
        }
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.bytes.truncate(self.length);
        self.bytes
    }

    #[cold]
    fn grow_for(&mut self, piece: &[u8]) -> io::Result<()> {
        if self.length + piece.len() > self.cap {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.truncate(self.length);
        self.bytes.extend_from_slice(piece);
        self.length = self.bytes.len();
        // A page at a time, so that memory which is never written is never touched.
        self.bytes.resize(self.length + 4096, 0);
        Ok(())
    }
}

impl io::Write for Capped {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.write_all(piece).map(|()| piece.len())
    }

    // serde_json writes every quote, comma and key on its own, and none is worth a call.
    #[inline(always)]
    fn write_all(&mut self, piece: &[u8]) -> io::Result<()> {
        let end = self.length + piece.len();
        let Some(room) = self.bytes.get_mut(self.length..end) else {
            return self.grow_for(piece);
        };
        match piece.len() {
            1 => room[0] = piece[0],
            2..4 => copy_ends::<2>(piece, room),
            4..8 => copy_ends::<4>(piece, room),
            8..=16 => copy_ends::<8>(piece, room),
            _ => room.copy_from_slice(piece),
        }
        self.length = end;
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Copies the first and the last `N` bytes, which are all of a piece of up to twice that.
#[inline(always)]
fn copy_ends<const N: usize>(piece: &[u8], room: &mut [u8]) {
    let last = piece.len() - N;
    room[..N].copy_from_slice(&piece[..N]);
    room[last..].copy_from_slice(&piece[last..]);
}
