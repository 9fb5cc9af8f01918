//! Recorded traffic decodes to the messages that other decoders found in it.

use std::collections::BTreeMap;

use floodmark::capture::Location;
use floodmark::capture::pcap::message::{
    self, Action, Description, Message, ObjectChange, ObjectPose,
};
use floodmark_physics::event::{Event, PartSwap};
use floodmark_physics::id::State;
use serde_json::{Value, json};

use crate::support::packets::read;
use crate::support::{shared, shared_lines};

/// Numbers as 32-bit floats, and no null fields.
fn canonical(value: &Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => json!(number.as_f64().unwrap() as f32),
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(fields) => {
            let present = fields.iter().filter(|(_, value)| !value.is_null());
            present.map(|(name, value)| (name.clone(), canonical(value))).collect()
        }
        other => other.clone(),
    }
}

fn merged(parts: &[Value]) -> Value {
    parts.iter().filter_map(Value::as_object).flat_map(Clone::clone).collect()
}

fn pose(ObjectPose { place, rotation }: ObjectPose) -> Value {
    json!({"cell": place.cell, "origin": place.origin.to_array(), "rotation": rotation.to_array()})
}

fn parts(parts: &[PartSwap]) -> Value {
    parts.iter().map(|swap| json!([swap.index, swap.model])).collect()
}

fn description(kind: &str, o: &Description) -> Value {
    let s = o.stamps;
    let fields = json!({
        "type": kind, "id": o.id, "name": o.name, "class": o.class, "state": o.state,
        "item_type": State(o.item_type), "flags": State(o.flags), "setup": o.setup,
        "motion_table": o.motion_table, "scale": o.scale, "children": o.children,
        "parts": parts(&o.parts), "placement": o.placement,
        "velocity": o.velocity.map(|v| v.to_array()),
        "parent": o.parent.map(|p| p.0), "location": o.parent.map(|p| p.1),
    });
    let stamps = json!({
        "instance_seq": s.instance.0, "position_seq": s.position.0, "movement_seq": s.movement.0,
        "state_seq": s.state.0, "vector_seq": s.vector.0, "teleport_seq": s.teleport.0,
        "server_control_seq": s.server_control.0, "force_position_seq": s.force_position.0,
        "appearance_seq": s.appearance.0,
    });
    merged(&[fields, stamps, o.pose.map(pose).unwrap_or_default()])
}

fn spelled(message: Message) -> Option<Value> {
    Some(match message {
        Message::Create(object) => description("create", &object),
        Message::Update(object) => description("update", &object),
        Message::Player(id) => json!({"type": "player", "id": id}),
        Message::Teleport(stamp) => json!({"type": "teleport", "teleport_seq": stamp.0}),
        Message::ObjectChange { id, instance, change } => {
            let fields = match change {
                // The expected files do not list these.
                ObjectChange::Vector { .. } | ObjectChange::Movement(_) => return None,
                ObjectChange::Delete => json!({"type": "delete"}),
                ObjectChange::Pickup(stamp) => json!({"type": "pickup", "position_seq": stamp.0}),
                ObjectChange::State(state, stamp) => {
                    json!({"type": "state", "state": state, "state_seq": stamp.0})
                }
                ObjectChange::Appearance(swaps, stamp) => {
                    json!({"type": "appearance", "parts": parts(&swaps), "appearance_seq": stamp.0})
                }
                ObjectChange::Hold { child, location, placement, stamp } => json!({
                    "type": "parent", "id": child, "parent": id, "location": location,
                    "placement": placement, "position_seq": stamp.0,
                }),
                ObjectChange::Position(p) => merged(&[
                    pose(p.pose),
                    json!({
                        "type": "position", "contact": p.contact, "placement": p.placement,
                        "velocity": p.velocity.map(|v| v.to_array()), "position_seq": p.position.0,
                        "teleport_seq": p.teleport.0, "force_position_seq": p.force_position.0,
                        "movement_seq": p.movement.map(|m| m.stamp.0),
                        "server_control_seq": p.movement.map(|m| m.server_control.0),
                    }),
                ]),
            };
            merged(&[json!({"id": id, "instance_seq": instance.0}), fields])
        }
        Message::Report(r) => {
            let action = match r.action {
                Action::MoveToState { contact } => {
                    json!({"action": "move_to_state", "contact": contact})
                }
                Action::AutonomousPosition { contact } => {
                    json!({"action": "autonomous_position", "contact": contact})
                }
                Action::Jump { extent, velocity } => {
                    json!({"action": "jump", "extent": extent, "velocity": velocity.to_array()})
                }
            };
            let stamps = json!({
                "type": "move", "instance_seq": r.instance.0, "teleport_seq": r.teleport.0,
                "server_control_seq": r.server_control.0, "force_position_seq": r.force_position.0,
            });
            merged(&[action, stamps, pose(r.pose)])
        }
        Message::Addressee(_) | Message::LogOff | Message::Remove(_) => return None,
    })
}

fn file(name: &str) -> Vec<u8> {
    std::fs::read(shared(&format!("{name}.pcap"))).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn captures_decode_field_by_field() {
    for name in ["real/wire/equip", "real/wire/walk", "worlds/small/session"] {
        let mut found = Vec::new();
        floodmark::capture::pcap::messages(&file(name)[..], |location, message| {
            let Location::Packet { number, .. } = location else { panic!("{location}") };
            found.extend(spelled(message).map(|line| merged(&[line, json!({"frame": number})])));
        })
        .unwrap();
        let expected = shared_lines(&format!("{name}.expected.jsonl"));
        for (found, expected) in found.iter().zip(&expected) {
            assert_eq!(canonical(found), canonical(expected), "{name}");
        }
        assert_eq!(found.len(), expected.len(), "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn recorded_vectors_and_movements_decode() {
    let (mut vectors, mut movements) = (Vec::new(), 0);
    for name in ["real/wire/equip", "real/wire/walk"] {
        floodmark::capture::pcap::messages(&file(name)[..], |_, message| match message {
            Message::ObjectChange { change: ObjectChange::Movement(_), .. } => movements += 1,
            Message::ObjectChange {
                change: ObjectChange::Vector { velocity, omega, stamp },
                ..
            } => {
                vectors.push((velocity.to_array().map(f32::to_bits), omega.to_array(), stamp.0));
            }
            _ => {}
        })
        .unwrap();
    }
    assert_eq!((vectors, movements), (vec![([0, 0, 0x4062_EBB6], [0.0; 3], 1)], 20));

    let bodies = shared_lines("real/wire/messages.jsonl").into_iter().filter_map(|line| {
        let Message::Create(object) = decoded(&line) else { return None };
        object.moving.then(|| object.motion.expect("a motion state").forward)
    });
    let bodies: Vec<_> = bodies.collect();
    assert_eq!((bodies.len(), bodies.iter().filter(|&&body| body == Some(0x0C)).count()), (92, 43));
}

fn decoded(line: &Value) -> Message {
    let hex = line["hex"].as_str().unwrap();
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
    let bytes: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect();
    message::decode(&bytes).unwrap().unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn single_messages_decode_field_by_field() {
    let lines = shared_lines("real/wire/messages.jsonl");
    assert_eq!(lines.len(), 156);
    for line in lines {
        let found = spelled(decoded(&line)).unwrap();
        assert_eq!(canonical(&found), canonical(&line["expected"]), "{}", line["source"]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn recordings_that_begin_late_keep_the_player() {
    let (events, notes) = read(&file("real/wire/equip"));
    // 30 pickups and 12 movements are for objects that were made before the recording began.
    assert_eq!((events.len(), notes.passed_over, notes.mid_session), (1 + 60, 30 + 12, true));
    let (events, notes) = read(&file("real/wire/walk"));
    let positions = events.iter().filter(|event| matches!(event, Event::Position(_)));
    assert_eq!((positions.count(), notes.passed_over, notes.mid_session), (11, 0, true));
}

#[test]
#[ignore = "needs ../shared"]
fn the_session_ends_with_the_objects_that_it_should() {
    let (events, notes) = read(&file("worlds/small/session"));
    assert!(!notes.mid_session);
    let mut world = BTreeMap::new();
    for event in events {
        let id = event.object().unwrap();
        match (event, world.get_mut(&id)) {
            (Event::Spawn(spawn), _) => _ = world.insert(id, spawn),
            (Event::Despawn(_), Some(_)) => _ = world.remove(&id),
            (Event::Withdraw(_), Some(object)) => object.place = None,
            (Event::State(_, state), Some(object)) => object.state = Some(state),
            (Event::Position(position), Some(object)) => {
                object.place = Some(position.place);
                object.rotation = position.rotation.unwrap_or(object.rotation);
            }
            (event, object) => assert!(object.is_some(), "{event:?}"),
        }
    }
    world.retain(|_, object| object.place.is_some());
    let cases = shared_lines("worlds/small/floods.jsonl");
    let expected = shared_lines("worlds/small/session.final.jsonl");
    assert_eq!(world.len(), expected.len());
    for line in expected {
        let object = &world[&line["id"].as_str().unwrap().parse().unwrap()];
        let case = cases.iter().find(|case| case["case"] == line["case"]).unwrap();
        let found = merged(&[
            json!({"id": object.id, "setup": object.setup, "state": object.state}),
            json!({"scale": object.scale}),
            pose(ObjectPose { place: object.place.unwrap(), rotation: object.rotation }),
        ]);
        let wanted = merged(&[case.clone(), line, json!({"case": null, "tag": null})]);
        assert_eq!(canonical(&found), canonical(&wanted));
    }
}
