// A made-up session on the sample world. With any argument, the client gets the person's shapes wrong.
using System;
using System.Globalization;
using System.Numerics;

// As on a German Windows, which must not reach the log.
CultureInfo.CurrentCulture = new CultureInfo("") { NumberFormat = { NumberDecimalSeparator = "," } };

const uint Person = 0x50000001, Human = 0x02000001;
Recorder.Start("ticks");
Recorder.Load(0xA9B4FFFF);
Console.WriteLine("Other output may come between.");

Recorder.Spawn(Person, Human, scale: 1, state: 0x400C08, motionTable: null, traits: new[] { "creature" });
Recorder.Shapes(Person, Human, Recorder.Sphere(new(0, 0, 0.475f), 0.48f), Recorder.Sphere(new(0, 0, 1.35f), 0.48f));
Recorder.Position(Person, 0xA9B40001, new(12.5f, 12, 120), Quaternion.Identity, placement: 0x65);
Recorder.Cells(Person, new uint[] { 0xA9B40001 });

// He is thrown east, and falls for a tenth of a second.
Recorder.Velocity(Person, new(2, 0, 0), omega: Vector3.Zero);
Recorder.Tick(Person, 0.1f);
Recorder.Ticked(
    Person, 0xA9B40001, new(12.7f, 12, 119.951f), Quaternion.Identity, velocity: new(2, 0, -0.98f), state: 0x400C08,
    contact: null, sliding: null, hit: Array.Empty<uint>());
Recorder.Motion(Person, command: 0x41000003, style: 0x8000003D, speed: 1);

Recorder.State(Person, 0x400C0C);
Recorder.Appearance(Person, Array.Empty<(uint, uint)>());
if (args.Length > 0)
{
    var part = Recorder.Bsp(0x01000012, Vector3.Zero, Quaternion.Identity, 1, Vector3.UnitY, 1.5f);
    Recorder.Shapes(Person, Human, Recorder.Cylinder(Vector3.Zero, 0.4f, 1.2f), part);
}

Recorder.Withdraw(Person);
Recorder.Cells(Person, Array.Empty<uint>());
Recorder.Despawn(Person);
Recorder.Unload(0xA9B4FFFF);
