// Package rowtest makes test cases for the entropy coders that take residuals in rows.
package rowtest

import (
	"math/rand/v2"

	"github.com/gridpress/gridpress/codecs/internal/entropy/history"
	"github.com/gridpress/gridpress/internal/ints"
	"github.com/gridpress/gridpress/internal/stagetest"
	"github.com/gridpress/gridpress/internal/wire"
)

// Encoder is an entropy encoder that takes residuals in rows.
type Encoder interface {
	Reset(layout history.Layout)
	Next(n int) []uint32
	Append(dst []byte) []byte
}

// Decoder undoes an Encoder.
type Decoder interface {
	Reset(r *wire.Reader, count int, flags history.Flags) error
	Read(cells []uint32, scale uint32)
	Finish() error
}

// storedFlags has each point's flags, and a batch to spare.
type storedFlags []byte

func (f storedFlags) Flags(first, n int) []byte { return f[first:][:n] }

// Case returns a case for an entropy coder of rows. It is given and asked for residuals in pieces of any length.
func Case(random *rand.Rand, encoder Encoder, decoder Decoder) stagetest.Case[uint32] {
	n := stagetest.Length(random, 14)
	zigzags := stagetest.Zigzags(random, n)
	layout := history.Layout{Count: n, Row: stagetest.Length(random, 9), Typical: zigzags[0]}
	layout.ByPlane = random.IntN(4) == 0
	layout.Plane = layout.Row * stagetest.Length(random, 4)
	flags := make(storedFlags, n+history.Batch)
	scale := uint32(0)
	for i, hole := range stagetest.Holes(random, n) {
		layout.Flags = flags
		scale = 12
		if hole != 0 {
			flags[i] = history.Skip | byte(random.IntN(history.Skip))
			zigzags[i] = 0
		}
	}
	want := make([]uint32, n)
	for i, z := range zigzags {
		want[i] = ints.Unzigzag(z)<<scale | uint32(flags[i])
	}
	piece := stagetest.Length(random, 12)
	return stagetest.Case[uint32]{
		Want: want,
		Encode: func() []byte {
			encoder.Reset(layout)
			for done := 0; done < n; done += piece {
				copy(encoder.Next(min(piece, n-done)), zigzags[done:])
			}
			return encoder.Append(nil)
		},
		Decode: func(r *wire.Reader) ([]uint32, error) {
			if err := decoder.Reset(r, n, layout.Flags); err != nil {
				return nil, err
			}
			cells := make([]uint32, n+history.Batch)
			for done := 0; done < n; done += piece {
				decoder.Read(cells[done:min(done+piece, n)], scale)
			}
			return cells[:n], decoder.Finish()
		},
	}
}
