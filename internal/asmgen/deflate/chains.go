package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gridpress/gridpress/internal/asmgen/vec"
)

type word = reg.GPVirtual

// chains emits the steps that the matchers share.
type chains struct {
	vec.Record
	src, position word
}

func newChains() chains {
	record := vec.Struct("c")
	return chains{record, record.Base("src"), vec.Int("position").(word)}
}

func constant(name string) U32 { return U32(vec.Constant(name)) }

// text addresses the input at a position.
func (c chains) text(position word, offset int) Mem { return vec.At(c.src, position, 1).Offset(offset) }

// ring addresses a position's entry in the links or the ranks.
func (c chains) ring(name string, position word) Mem {
	index := GP64()
	MOVWLZX(position.As16(), index.As32())
	return c.Field(name).Idx(index, 2)
}

func load16(from Mem) word {
	value := GP64()
	MOVWLZX(from, value.As32())
	return value
}

func sum(a word, b Op) word {
	result := vec.Copy(a)
	ADDQ(b, result)
	return result
}

// A probe is a bucket's answer for the string at the present position.
type probe struct {
	bucket              Mem
	link, filter, stamp word
	bit                 word // the string's place in the filter
}

// hasher holds what bucketOf and bucket.add need in registers.
type hasher struct {
	chains
	shift, zero, noLink word
}

func (c chains) newHasher() hasher {
	h := hasher{c, GP64(), vec.Zeroed(), vec.Copy(constant("noLink"))}
	MOVL(c.Field("shift"), h.shift.As32())
	return h
}

func (h hasher) probe() probe {
	hash, next := GP64(), GP64()
	MOVBLZX(h.text(h.position, 0), hash.As32())
	for offset := 1; offset <= 2; offset++ {
		MOVBLZX(h.text(h.position, offset), next.As32())
		SHLXL(h.shift.As32(), hash.As32(), hash.As32())
		XORL(next.As32(), hash.As32())
	}
	ANDL(h.Field("mask"), hash.As32())
	p := probe{bucket: h.Field("buckets").Idx(hash, 8), link: GP64(), filter: GP64(), stamp: GP64(), bit: GP64()}
	MOVL(h.text(h.position, -1), p.bit.As32())
	SHRL(U8(8), p.bit.As32())
	IMUL3L(I32(int32(uint32(vec.Constant("goldenRatio")))), p.bit.As32(), p.bit.As32())
	SHRL(U8(27), p.bit.As32())

	MOVL(h.position.As32(), p.stamp.As32())
	ADDL(h.Field("origin"), p.stamp.As32())
	MOVL(p.stamp.As32(), p.link.As32())
	SUBL(p.bucket.Offset(vec.Offset("bucket", "latest")), p.link.As32())
	MOVL(p.bucket.Offset(vec.Offset("bucket", "filter")), p.filter.As32())
	CMPL(p.link.As32(), h.noLink.As32())
	CMOVLHI(h.zero.As32(), p.filter.As32())
	CMOVLHI(h.noLink.As32(), p.link.As32())
	return p
}

// add links the string. It leaves the carry flag set if the filter had seen it.
func (h hasher) add(p probe) {
	BTSL(p.bit.As32(), p.filter.As32())
	MOVL(p.stamp.As32(), p.bucket.Offset(vec.Offset("bucket", "latest")))
	MOVL(p.filter.As32(), p.bucket.Offset(vec.Offset("bucket", "filter")))
	MOVW(p.link.As16(), h.ring("links", h.position))
}

func linkAndRank() {
	vec.Assert("rankStep", 2)
	h := newChains().newHasher()
	Label("string")
	p := h.probe()
	before := vec.Copy(h.position)
	SUBQ(p.link, before)
	rank := load16(h.ring("ranks", before))
	ORL(constant("seenFlag"), rank.As32())
	h.add(p)
	ADCL(U8(1), rank.As32())
	MOVW(rank.As16(), h.ring("ranks", h.position))
	INCQ(h.position)
	CMPQ(h.position, vec.Arg("end"))
	JLT(LabelRef("string"))
}

// horizon returns the last position that is too early for a match.
func (c chains) horizon() word {
	horizon, zero := sum(c.position, constant("margin")), vec.Zeroed()
	SUBQ(c.Field("window.size"), horizon)
	CMOVQLT(zero, horizon)
	return horizon
}

// jumpIfFarthest jumps if a link has the greatest distance, whose special rule is left to the portable code.
func (c chains) jumpIfFarthest(link word, to LabelRef) {
	CMPQ(sum(link, constant("margin")), c.Field("window.size"))
	JEQ(to)
}

// commonLength returns how many bytes are equal at a candidate and the present position, up to maxMatch.
func (c chains) commonLength(candidate word) word {
	const width = 32
	length, differing := vec.Zeroed(), GP64()
	again, found := vec.NewLabel("compare"), vec.NewLabel("compared")
	vec.Place(again)
	bytes := vec.Load(c.text(sum(candidate, length), 0))
	VPCMPEQB(c.text(sum(c.position, length), 0), bytes, bytes)
	VPMOVMSKB(bytes, differing.As32())
	INCL(differing.As32())
	JNZ(found)
	ADDQ(U8(width), length)
	CMPQ(length, constant("maxMatch"))
	JLT(again)
	vec.Place(found)
	TZCNTL(differing.As32(), differing.As32())
	ADDQ(differing, length)
	MOVL(constant("maxMatch"), differing.As32())
	CMPQ(length, differing)
	CMOVQGT(differing, length)
	return length
}

// record adds a match to those that were found. The caller's stop keeps them from outgrowing their array.
func (c chains) record(length, distance word) {
	size := uint8(vec.Size("match"))
	count := c.Int("foundCount")
	entry := c.Field("found").Idx(count, size)
	MOVL(c.position.As32(), entry.Offset(vec.Offset("match", "position")))
	MOVW(length.As16(), entry.Offset(vec.Offset("match", "length")))
	MOVW(distance.As16(), entry.Offset(vec.Offset("match", "distance")))
	INCQ(c.Field("foundCount"))
}
