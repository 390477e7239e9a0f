package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	v "github.com/gridpress/gridpress/internal/asmgen/vec"
)

// AVX-512 has instructions for what the Rice decoder otherwise does with tables and products: it compresses and expands
// bytes and words, and shifts each word by its own count. This file has those steps.

func newWideScanner(out operand.Mem, count reg.Register) func(run operand.Mem) {
	v.Assert("scanBytes", vectorBytes()/8)
	all := v.Load(v.PerByte(func(index int) byte { return byte(index) }))
	return func(run operand.Mem) {
		set, found := K(), GP64()
		KMOVQ(run, set)
		v.Store(out, v.Masked(VPCOMPRESSB_Z, all, v.Mask{Register: set}))
		POPCNTQ(run, found)
		ADDQ(found, count)
	}
}

// readTokensWide is readTokens.
func (d *riceDecoder) readTokensWide(i reg.Register) {
	present := v.Compare(VPTESTNMB, v.Load(v.At(d.flags, i, 1)), everyByte(1<<skipBit)).Register
	gaps := v.Load(everyByte(0xff))
	VPEXPANDB(gapsBetween(v.Ptr(d.places, 0), v.Load(v.Ptr(d.places, 1))), present, gaps)
	taken := GP64()
	KMOVQ(present, taken)
	POPCNTQ(taken, taken)
	ADDQ(taken, d.places)
	d.useGaps(i, gaps, d.magnitudes(i), true)
}

// addLowBitsWide does the stages after the tokens. One vector has a word for each lane.
func (d *riceDecoder) addLowBitsWide(s v.Record) {
	queues, counts := v.Load(s.Field("queues")), v.Do(VPMOVZXBW, s.Field("counts"))
	scale, fifteen := v.Splat(s.Field("scale")), v.Load(v.Const(0x000f000f))
	v.Repeat(v.Len("cells"), riceLanes, func(i reg.Register) {
		widths := v.And(v.Do(VPMOVZXBW, d.widths.Idx(i, 1)), fifteen)
		isShort := v.Compare(VPCMPGTW, widths, counts)
		fresh := v.Masked(VPEXPANDW_Z, v.Load(v.Ptr(d.words, 0)), isShort)
		taken := GP64()
		KMOVD(isShort.Register, taken.As32())
		POPCNTQ(taken, taken)
		LEAQ(v.At(d.words, taken, 2), d.words)

		z := v.Do(VPMOVZXBW, d.bases.Idx(i, 1))
		VPSHLDVW(widths, v.Or(queues, v.Do(VPSRLVW, counts, fresh)), z)
		lacking := v.Do(VPSUBW, counts, widths)
		v.Store(queues, v.Or(v.Do(VPSLLVW, widths, queues), v.Do(VPSLLVW, lacking, fresh)))
		v.Store(counts, v.And(v.Do(VPSUBW, widths, counts), fifteen))

		signed := v.UnzigzagWords(z)
		upper := YMM()
		VEXTRACTI64X4(operand.U8(1), signed, upper)
		for k, half := range []v.Op{signed.AsY(), upper} {
			flags := v.LoadBytes(v.At(d.flags, i, 1).Offset(v.Lanes * k))
			v.Store(v.At(d.cells, i, 4).Offset(vectorBytes()*k), v.Or(v.ShlBy(v.Do(VPMOVSXWD, half), scale), flags))
		}
	})
	v.Store(s.Field("queues"), queues)
	VPMOVWB(counts, s.Field("counts"))
}
