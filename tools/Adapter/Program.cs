// Connects an engine to floodmark: a trace comes in on standard input, and observations go out on
// standard output, one JSON object a line. Each call to replace is marked YOUR ENGINE.

using System.Numerics;
using System.Text.Json;

using var input = new StreamReader(Console.OpenStandardInput());
using var output = new StreamWriter(Console.OpenStandardOutput());
// The engine's own logging must not land in the middle of an observation.
Console.SetOut(Console.Error);

// YOUR ENGINE: open client_portal.dat and client_cell_1.dat in this folder.
var engine = new LandCellEngine(Environment.GetEnvironmentVariable("FLOODMARK_WORLD")!);
var known = new SortedSet<uint>();
long at = 0;

// Widen these as the adapter grows: "shapes", "moves", "placements" and "ticks", and "static".
var reports = new[] { "cells" };
Write(new { obs = "start", version = 2, reports, owners = new[] { "live" } });

while (input.ReadLine() is { } line)
{
    using var document = JsonDocument.Parse(line);
    var e = document.RootElement;
    var kind = e.GetProperty("ev").GetString();
    if (kind == "trace") continue;
    at = e.GetProperty("at").GetInt64();
    var id = Has(e, "id") ? Id(e, "id") : 0;

    switch (kind)
    {
        case "load":
            // YOUR ENGINE: load a landblock, with its interiors and statics.
            engine.Load(Id(e, "landblock"));
            break;
        case "unload":
            // YOUR ENGINE: unload it.
            engine.Unload(Id(e, "landblock"));
            break;
        case "spawn":
            // YOUR ENGINE: make or replace an object. "motion_table", "parts", "traits", "motion",
            // "friction" and "elasticity" are here too.
            engine.Spawn(id, Id(e, "setup"), Number(e, "scale", 1), Id(e, "state"));
            known.Add(id);
            SetVelocity(id, e);
            if (Has(e, "cell")) Place(id, e);
            break;
        case "position":
            Place(id, e);
            break;
        case "move":
            if (Has(e, "from")) Place(id, e.GetProperty("from"));
            // YOUR ENGINE: resolve one step. The target is in the frame of the start cell.
            engine.Move(id, Point(e, "target"));
            break;
        case "velocity":
            SetVelocity(id, e);
            break;
        case "motion":
            // YOUR ENGINE: perform a style, and then a substate such as a door's On or Off.
            var style = Has(e, "style") ? Id(e, "style") : 0x8000003D;
            engine.Perform(id, style, Id(e, "command"), Number(e, "speed", 1));
            break;
        case "tick":
            // YOUR ENGINE: run one physics frame of this object alone.
            engine.Tick(id, e.GetProperty("dt").GetSingle());
            if (reports.Contains("ticks")) ReportTick(id);
            break;
        case "withdraw":
            // YOUR ENGINE: take it out of the world.
            engine.Withdraw(id);
            break;
        case "despawn":
            // YOUR ENGINE: forget it.
            engine.Despawn(id);
            if (known.Remove(id)) Write(new { obs = "gone", at, id = Hex(id) });
            break;
        // "state" and "appearance" change shapes and leave cells alone. "mark" changes nothing.
    }

    // Repeating what has not changed is allowed, and a load can change any object's cells.
    if (kind is "load" or "unload") foreach (var other in known) Report(other);
    else if (known.Contains(id)) Report(id);
}

Write(new { obs = "end", at });

void Place(uint id, JsonElement e)
{
    // YOUR ENGINE: put it at a pose, and list it in its cells. No rotation means "unchanged".
    engine.Place(id, Id(e, "cell"), Point(e, "origin"), Has(e, "rotation") ? Rotation(e) : null);
}

void SetVelocity(uint id, JsonElement e)
{
    // YOUR ENGINE: set its velocity and spin, along the world's axes, and wake it.
    engine.SetVelocity(id, Has(e, "velocity") ? Point(e, "velocity") : default, Has(e, "omega") ? Point(e, "omega") : default);
}

void ReportTick(uint id)
{
    // YOUR ENGINE: its own values after the tick. Add "contact", "sliding" and "hit" when it has any.
    var (cell, origin, q, velocity, state) = engine.Values(id);
    Write(new
    {
        obs = "ticked", at, id = Hex(id), cell = Hex(cell), origin = Xyz(origin),
        rotation = new[] { q.W, q.X, q.Y, q.Z }, velocity = Xyz(velocity), state = Hex(state),
    });
}

void Report(uint id)
{
    // YOUR ENGINE: the cells that it is listed in, in any order.
    Write(new { obs = "cells", at, id = Hex(id), cells = engine.Cells(id).Select(Hex) });
}

void Write(object observation) => output.WriteLine(JsonSerializer.Serialize(observation));

static bool Has(JsonElement e, string name) => e.TryGetProperty(name, out _);

static string Hex(uint id) => $"0x{id:X8}";

static uint Id(JsonElement e, string name) => Convert.ToUInt32(e.GetProperty(name).GetString(), 16);

static float Number(JsonElement e, string name, float absent) => Has(e, name) ? e.GetProperty(name).GetSingle() : absent;

static float[] Xyz(Vector3 v) => new[] { v.X, v.Y, v.Z };

static Vector3 Point(JsonElement e, string name) => new(e.GetProperty(name).Deserialize<float[]>());

static Quaternion Rotation(JsonElement e)
{
    var wxyz = e.GetProperty("rotation").Deserialize<float[]>()!;
    return new Quaternion(wxyz[1], wxyz[2], wxyz[3], wxyz[0]);
}
