using System.Numerics;

/// <summary>
/// Stands in for your engine; delete it once the adapter calls yours. Every object is a point that
/// nothing blocks or pulls down, listed in the land cell under it, or indoors in the cell that it
/// was put in.
/// </summary>
sealed class LandCellEngine
{
    const float CellSide = 24;
    const int LastColumn = 2039;
    public const float Radius = 0.5f;

    public readonly Dictionary<uint, Point> Points = new();
    public readonly HashSet<uint> Loaded = new();

    public IEnumerable<uint> Cells(uint id)
    {
        var cell = Points[id].Cell;
        if (cell != 0 && Loaded.Contains(cell | 0xFFFF)) yield return cell;
    }

    /// <summary>It reads no data files, so it makes up one static for a landblock.</summary>
    public static (uint Model, Vector3 Origin, uint Cell) Post(uint landblock) => (0x02000001, new(12, 12, 0), landblock & 0xFFFF0000 | 1);

    public sealed class Point
    {
        /// <summary>0 while it is out of the world.</summary>
        public uint Cell;
        public Vector3 Origin, Velocity;
        public Quaternion Rotation;
        public uint State;

        public void Put(uint cell, Vector3 origin, Quaternion? rotation)
        {
            var isIndoor = (cell & 0xFFFF) >= 0x100;
            (Cell, Origin) = isIndoor ? (cell, origin) : OnLand(cell, origin);
            Rotation = rotation ?? Rotation;
        }

        /// <summary>False if it is out of the world.</summary>
        public bool Go(Vector3 target, Quaternion? rotation)
        {
            if (Cell != 0) Put(Cell, target, rotation);
            return Cell != 0;
        }

        public void Drift(float dt) => Go(Origin + Velocity * dt, null);

        public void Withdraw() => (Cell, Origin) = (0, Vector3.Zero);
    }

    /// <summary>The land cell under a point of this cell's landblock, and the point in its frame.</summary>
    static (uint, Vector3) OnLand(uint cell, Vector3 origin)
    {
        int blockX = (int)(cell >> 24), blockY = (int)(cell >> 16 & 0xFF);
        int x = Math.Clamp(8 * blockX + (int)MathF.Floor(origin.X / CellSide), 0, LastColumn);
        int y = Math.Clamp(8 * blockY + (int)MathF.Floor(origin.Y / CellSide), 0, LastColumn);
        var shift = new Vector3(x / 8 - blockX, y / 8 - blockY, 0) * 8 * CellSide;
        return ((uint)(x / 8 << 24 | y / 8 << 16 | x % 8 * 8 + y % 8 + 1), origin - shift);
    }
}
