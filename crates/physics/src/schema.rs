//! The ids' spelling as JSON Schemas, for formats that hold them.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::id::{CellId, Command, LandblockId, ModelId, MotionTableId, ObjectId, OwnerKey, State};

const WORD: &str = "(0[xX][0-9a-fA-F]{1,8}|[0-9]{1,10})";

macro_rules! ids {
    ($($name:ident: $suffix:literal, $description:literal;)*) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({
                    "description": $description,
                    "type": ["string", "integer"],
                    "pattern": format!("^{WORD}{}$", $suffix),
                    "minimum": 0,
                    "maximum": u32::MAX,
                })
            }
        }
    )*};
}

ids! {
    CellId: "", "A land cell or an EnvCell, such as 0xA9B40118.";
    LandblockId: "", "A landblock, such as 0xA9B4FFFF.";
    ModelId: "", "A Setup or a GfxObj, such as 0x020000B9.";
    MotionTableId: "", "A MotionTable, such as 0x09000001.";
    ObjectId: "", "The server's id for a live object.";
    Command: "", "A motion command, such as 0x4000000B.";
    State: "", "A physics state word.";
    OwnerKey: r"(#[0-9]+(\.[0-9]+\.[0-9]+)?|#extra\.[0-9]+)?", "A live object's id, or a static's key such as 0xA9B4FFFE#3.";
}
