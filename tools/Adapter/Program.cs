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

// Widen these as the adapter grows: "shapes", "moves" and "placements", and "static".
Write(new { obs = "start", version = 2, reports = new[] { "cells" }, owners = new[] { "live" } });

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
            // YOUR ENGINE: make or replace an object. "motion_table" and "parts" are here too.
            var scale = Has(e, "scale") ? e.GetProperty("scale").GetSingle() : 1;
            engine.Spawn(id, Id(e, "setup"), scale, Id(e, "state"));
            known.Add(id);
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

void Report(uint id)
{
    // YOUR ENGINE: the cells that it is listed in, in any order.
    Write(new { obs = "cells", at, id = Hex(id), cells = engine.Cells(id).Select(Hex) });
}

void Write(object observation) => output.WriteLine(JsonSerializer.Serialize(observation));

static bool Has(JsonElement e, string name) => e.TryGetProperty(name, out _);

static string Hex(uint id) => $"0x{id:X8}";

static uint Id(JsonElement e, string name) => Convert.ToUInt32(e.GetProperty(name).GetString(), 16);

static Vector3 Point(JsonElement e, string name) => new(e.GetProperty(name).Deserialize<float[]>());

static Quaternion Rotation(JsonElement e)
{
    var wxyz = e.GetProperty("rotation").Deserialize<float[]>()!;
    return new Quaternion(wxyz[1], wxyz[2], wxyz[3], wxyz[0]);
}
