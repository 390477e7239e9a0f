package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

func packedKernels() {
	v.Assert("Group", group)
	v.Assert("topBits", topBits)
	v.Assert("classes", classes)
	v.Kernel("splitVector", "at *cursors, widths []byte, residuals, tops, lows []uint32", splitGroups)
	v.Kernel("joinVector", "at *cursors, widths []byte, residuals, tops, lows []uint32", joinGroups)
}

// These constants are explained in package packed.
const (
	group   = 16
	topBits = 2
	classes = 5
)

// groups holds what both directions share.
type groups struct {
	at                            v.Record
	widths, residuals, tops, lows reg.Register

	bit         reg.Register // the cursor into the low bits
	lowsByWidth reg.Register // a table of how many low bits a residual of each width has
	shift       v.V          // bit modulo 32
	places      []v.V        // of each residual's top bits, for each vector of a group
}

func loadGroups() groups {
	g := groups{
		at:        v.Struct("at"),
		widths:    v.Base("widths"),
		residuals: v.Base("residuals"),
		tops:      v.Base("tops"),
		lows:      v.Base("lows"),
	}
	g.bit = g.at.Int("bit")
	g.shift = v.And(v.Splat(g.at.Field("bit")), v.Const(31))
	g.lowsByWidth = v.Address(v.Table(34, func(width int) uint32 { return uint32(max(width-topBits, 0)) }))
	for first := 0; first < group; first += v.Lanes {
		places := v.PerLane(func(lane int) uint32 { return uint32(first+lane) * topBits })
		g.places = append(g.places, v.Load(places))
	}
	return g
}

func (g groups) each(body func(width operand.Mem)) {
	v.Loop(v.Len("widths"), 1, func(i reg.Register) {
		body(v.At(g.widths, i, 1))
		ADDQ(operand.I8(4*group), g.residuals)
	})
	MOVQ(g.bit, g.at.Field("bit"))
}

// open moves the cursors past a group. It returns the address of its top bits, the address of the row of words that
// holds its first low bit, and how many low bits each residual has.
func (g groups) open(width reg.GPVirtual) (tops, row operand.Mem, low v.V) {
	class, index, offset, count := GP64(), GP64(), v.Copy(g.bit), GP64()
	MOVL(operand.U32(classes-1), class.As32())
	CMPQ(width, class)
	CMOVQLT(width, class)
	MOVQ(g.at.Field("top").Idx(class, 8), index)
	INCQ(g.at.Field("top").Idx(class, 8))
	ANDQ(operand.I8(-32), offset)
	MOVL(v.At(g.lowsByWidth, width, 4), count.As32())
	ADDQ(count, g.bit)
	return v.At(g.tops, index, 4), v.At(g.lows, offset, group/8), v.Splat(v.At(g.lowsByWidth, width, 4))
}

// advance moves shift past a group's low bits, and says whether they reached the next row of words.
func (g groups) advance(low v.V) (crossed v.Mask) {
	end := v.Add(g.shift, low)
	v.Store(g.shift, v.And(end, v.Const(31)))
	return v.HasBit(end, 5)
}

// room returns how many bits are left in the present row of words.
func (g groups) room() v.V { return v.Sub(v.Load(v.Const(32)), g.shift) }

func splitGroups() {
	g, size := loadGroups(), 4*v.Lanes
	offset := v.Copy(g.bit)
	ANDQ(operand.I8(-32), offset)
	var pending []v.V
	for k := range g.places {
		pending = append(pending, v.LowBits(v.At(g.lows, offset, group/8).Offset(size*k), g.shift))
	}
	orAll := func(of func(k int, z v.V) v.V) v.V {
		all := of(0, v.Load(v.Ptr(g.residuals, 0)))
		if len(g.places) > 1 {
			all = v.Or(all, of(1, v.Load(v.Ptr(g.residuals, size))))
		}
		return v.Reduce(VORPS, all)
	}
	// The widths come first, in a loop of their own, because all else waits for them.
	v.Loop(v.Len("widths"), 1, func(i reg.Register) {
		width := GP64()
		VMOVD(orAll(func(_ int, z v.V) v.V { return z }), width.As32())
		LEAQ(v.At(width, width, 1).Offset(1), width)
		LZCNTQ(width, width)
		XORQ(operand.I8(63), width)
		MOVB(width.As8(), v.At(g.widths, i, 1))
		ADDQ(operand.I8(4*group), g.residuals)
	})
	MOVQ(v.Base("residuals"), g.residuals)
	g.each(func(stored operand.Mem) {
		width := GP64()
		MOVBLZX(stored, width.As32())
		tops, row, low := g.open(width)
		VMOVD(orAll(func(k int, z v.V) v.V { return v.ShlBy(v.ShrBy(z, low), g.places[k]) }), tops)
		shift, room := v.Load(g.shift), g.room()
		crossed := g.advance(low)
		for k := range pending {
			bits := v.LowBits(v.Ptr(g.residuals, size*k), low)
			filled, carried := v.Or(pending[k], v.ShlBy(bits, shift)), v.ShrBy(bits, room)
			v.Store(row.Offset(size*k), filled)
			v.Store(row.Offset(size*k+4*group), carried)
			v.Store(pending[k], v.Select(crossed, carried, filled))
		}
	})
}

func joinGroups() {
	g, size := loadGroups(), 4*v.Lanes
	g.each(func(stored operand.Mem) {
		width := GP64()
		MOVBLZX(stored, width.As32())
		tops, row, low := g.open(width)
		room := g.room()
		var bits []v.V // each vector's low bits, with others above them
		for k := range g.places {
			rest := v.ShlBy(v.Load(row.Offset(size*k+4*group)), room)
			bits = append(bits, v.Or(v.ShrBy(v.Load(row.Offset(size*k)), g.shift), rest))
		}
		general, done := v.NewLabel("general"), v.NewLabel("done")
		if !v.Wide() {
			CMPQ(width, operand.I8(16))
			JGT(general)
			g.joinNarrow(tops, bits, low)
			JMP(done)
			v.Place(general)
		}
		for k, places := range g.places {
			top := v.And(v.ShrBy(v.Splat(tops), places), v.Const(1<<topBits-1))
			v.Store(v.Ptr(g.residuals, size*k), v.Unzigzag(v.Or(v.ShlBy(top, low), v.LowBits(bits[k], low))))
		}
		if !v.Wide() {
			v.Place(done)
		}
		g.advance(low)
	})
}

// joinNarrow joins a group of at most 16 bits in one vector. Each lane holds a residual and the eighth after it.
func (g groups) joinNarrow(tops operand.Mem, bits []v.V, low v.V) {
	const twice = 0x00010001
	top := v.And(v.ShrBy(v.Splat(tops), g.places[0]), v.Const((1<<topBits-1)*twice))
	lowMask := v.Sub(v.ShlBy(v.Load(v.Const(twice)), low), v.Const(twice))
	lows := v.And(v.Halves(bits[0], v.Shl(bits[1], 16)), lowMask)
	pairs := v.UnzigzagWords(v.Or(v.ShlBy(top, low), lows))
	v.Store(v.Ptr(g.residuals, 0), v.Dot(pairs, v.Const(1)))
	v.Store(v.Ptr(g.residuals, 4*v.Lanes), v.Dot(pairs, v.Const(1<<16)))
}
