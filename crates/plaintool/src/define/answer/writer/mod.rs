//! Writes a result as JSON in one pass, with two checks that serde_json lacks.
//!
//! It gives up at the result cap, so that a huge value costs little. And it refuses NaN and the
//! infinities, whose null would break the output schema or pass for "there is no value". Numbers, and
//! text that needs an escape, are left to serde_json.

use std::io;

use serde::ser::{self, Error as _, Serialize, Serializer as _};
use serde_json::Error;

use crate::paging::ITEMS_MARK;

type Written = Result<(), Error>;

/// `value` as JSON, or `None` if it was given up on as over `cap`. Each page in it is cut to
/// `page_limit` items. Also gives the most items that one page got to.
pub(super) fn write(
    value: &impl Serialize,
    cap: usize,
    page_limit: usize,
) -> Result<(Option<Vec<u8>>, usize), Error> {
    let mut writer = Writer {
        json: Vec::with_capacity(1 << 10),
        cap,
        field: "result",
        page_limit,
        longest_page: 0,
        at_page: false,
    };
    match value.serialize(&mut writer) {
        Err(error) if error.is_io() => Ok((None, writer.longest_page)),
        written => written.map(|()| (Some(writer.json), writer.longest_page)),
    }
}

struct Writer {
    json: Vec<u8>,
    cap: usize,
    /// The name of the innermost field.
    field: &'static str,
    page_limit: usize,
    longest_page: usize,
    /// Whether the next list is a page's items.
    at_page: bool,
}

/// A list or an object that has been opened.
struct Parts<'a> {
    writer: &'a mut Writer,
    is_empty: bool,
    closing: &'static str,
    /// The name of a struct that stands for something else, as `RawValue`'s does.
    stand_in: Option<&'static str>,
    /// In a page, how many items it has so far.
    paged: Option<usize>,
}

impl Writer {
    #[inline]
    fn put(&mut self, text: &str) {
        self.json.extend_from_slice(text.as_bytes());
    }

    #[inline]
    fn leaf(&mut self, value: &(impl Serialize + ?Sized)) -> Written {
        serde_json::to_writer(&mut self.json, value)
    }

    #[inline]
    fn has_room_for(&self, bytes: usize) -> Written {
        if self.json.len() + bytes > self.cap {
            return Err(Error::io(io::ErrorKind::FileTooLarge.into()));
        }
        Ok(())
    }

    fn finite(&self, number: f64) -> Written {
        if number.is_finite() {
            return Ok(());
        }
        Err(Error::custom(format!(
            "`{}` holds {number}, which JSON cannot express",
            self.field
        )))
    }

    /// The test has no early exit, so that it takes many bytes at a time, and none for a constant.
    #[inline(always)]
    fn text(&mut self, text: &str) -> Written {
        let is_special =
            |byte| u8::from(byte < b' ') | u8::from(byte == b'"') | u8::from(byte == b'\\');
        if text.bytes().fold(0, |any, byte| any | is_special(byte)) != 0 {
            return self.leaf(text);
        }
        self.put("\"");
        self.put(text);
        self.put("\"");
        Ok(())
    }

    #[inline(always)]
    fn name(&mut self, name: &'static str) -> Written {
        self.text(name).map(|()| self.put(":"))
    }

    #[inline]
    fn open(&mut self, opening: &str, closing: &'static str) -> Result<Parts<'_>, Error> {
        self.put(opening);
        Ok(Parts {
            writer: self,
            is_empty: true,
            closing,
            stand_in: None,
            paged: None,
        })
    }

    fn open_variant(&mut self, variant: &'static str) -> Written {
        self.put("{");
        self.name(variant)
    }
}

macro_rules! leaves {
    ($($method:ident($kind:ty)),* $(,)?) => {$(
        #[inline]
        fn $method(self, value: $kind) -> Written {
            self.leaf(&value)
        }
    )*};
}

impl<'a> ser::Serializer for &'a mut Writer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    leaves! {
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_i128(i128), serialize_u128(u128), serialize_bool(bool), serialize_char(char),
    }

    fn serialize_f32(self, number: f32) -> Written {
        self.finite(number.into())?;
        self.leaf(&number)
    }

    fn serialize_f64(self, number: f64) -> Written {
        self.finite(number)?;
        self.leaf(&number)
    }

    fn serialize_str(self, text: &str) -> Written {
        self.has_room_for(text.len())?;
        self.text(text)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        self.collect_seq(bytes)
    }

    fn serialize_unit(self) -> Written {
        self.leaf(&())
    }

    fn serialize_none(self) -> Written {
        self.serialize_unit()
    }

    fn serialize_unit_struct(self, _: &'static str) -> Written {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Written {
        self.leaf(variant)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Written {
        inner.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        inner: &T,
    ) -> Written {
        self.at_page = name == ITEMS_MARK;
        inner.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        inner: &T,
    ) -> Written {
        self.open_variant(variant)?;
        inner.serialize(&mut *self)?;
        self.put("}");
        Ok(())
    }

    #[inline]
    fn serialize_seq(self, length: Option<usize>) -> Result<Parts<'a>, Error> {
        let is_page = std::mem::take(&mut self.at_page) && length.is_none();
        Ok(Parts {
            paged: is_page.then_some(0),
            ..self.open("[", "]")?
        })
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<'a>, Error> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Parts<'a>, Error> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<'a>, Error> {
        self.open_variant(variant)?;
        self.open("[", "]}")
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'a>, Error> {
        self.open("{", "}")
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, fields: usize) -> Result<Parts<'a>, Error> {
        // No Rust type has such a name. serde_json knows which of them are its own.
        if fields == 1 && name.starts_with('$') {
            return Ok(Parts {
                stand_in: Some(name),
                ..self.open("", "")?
            });
        }
        self.serialize_map(None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<'a>, Error> {
        self.open_variant(variant)?;
        self.open("{", "}}")
    }
}

impl Parts<'_> {
    #[inline]
    fn next(&mut self) -> Result<&mut Writer, Error> {
        self.writer.has_room_for(0)?;
        if !std::mem::take(&mut self.is_empty) {
            self.writer.put(",");
        }
        Ok(self.writer)
    }

    #[inline]
    fn close(self) -> Written {
        self.writer.put(self.closing);
        Ok(())
    }
}

macro_rules! lists {
    ($($list:ident::$method:ident),* $(,)?) => {$(
        impl ser::$list for Parts<'_> {
            type Ok = ();
            type Error = Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Written {
                if let Some(count) = &mut self.paged {
                    if *count == self.writer.page_limit {
                        return Ok(());
                    }
                    *count += 1;
                    self.writer.longest_page = self.writer.longest_page.max(*count);
                }
                item.serialize(self.next()?)
            }

            #[inline]
            fn end(self) -> Written {
                self.close()
            }
        }
    )*};
}

lists! {
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field,
}

impl ser::SerializeMap for Parts<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        let writer = self.next()?;
        let start = writer.json.len();
        key.serialize(&mut *writer)?;
        match writer.json[start] {
            b'"' => writer.put(":"),
            b'{' | b'[' | b'n' => return Err(Error::custom("key must be a string")),
            _number_or_boolean => {
                writer.json.insert(start, b'"');
                writer.put("\":");
            }
        }
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        value.serialize(&mut *self.writer)
    }

    fn end(self) -> Written {
        self.close()
    }
}

impl ser::SerializeStruct for Parts<'_> {
    type Ok = ();
    type Error = Error;

    #[inline(always)]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Written {
        if let Some(stand_in) = self.stand_in {
            let mut json = serde_json::Serializer::new(&mut self.writer.json);
            let mut whole = json.serialize_struct(stand_in, 1)?;
            whole.serialize_field(name, value)?;
            return whole.end();
        }
        let writer = self.next()?;
        writer.field = name;
        writer.name(name)?;
        value.serialize(writer)
    }

    #[inline]
    fn end(self) -> Written {
        self.close()
    }
}

impl ser::SerializeStructVariant for Parts<'_> {
    type Ok = ();
    type Error = Error;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Written {
        ser::SerializeStruct::serialize_field(self, name, value)
    }

    fn end(self) -> Written {
        self.close()
    }
}

#[cfg(test)]
mod tests;
