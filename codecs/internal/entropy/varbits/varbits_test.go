package varbits

import (
	"math/rand/v2"
	"testing"

	"github.com/gridpress/gridpress/internal/synthetic"
)

func TestValuesComeBack(t *testing.T) {
	const count = 3000
	// The same seed gives the reader the widths and orders that the writer had.
	fields := func(visit func(plain, width, number, order uint32)) {
		random := rand.New(rand.NewPCG(1, 1))
		for range count {
			width := random.Uint32N(32)
			visit(random.Uint32N(1<<width), width, random.Uint32N(1<<random.IntN(23)), random.Uint32N(8))
		}
	}
	var w Writer
	fields(func(plain, width, number, order uint32) {
		w.Put(plain, width)
		w.PutGolomb(number, order)
		w.PutSigned(-int32(number), order)
	})
	var r Reader
	r.Reset(w.Bytes())
	fields(func(plain, width, number, order uint32) {
		if r.Get(width) != plain || r.Golomb(order) != number || r.Signed(order) != -int32(number) {
			t.Fatalf("%d of %d bits, or %d of order %d, did not come back", plain, width, number, order)
		}
	})
	if r.BytesRead() != len(w.Bytes()) {
		t.Errorf("%d of %d bytes were read", r.BytesRead(), len(w.Bytes()))
	}
}

func TestDamageGivesBoundedNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var r Reader
	for range 200 {
		r.Reset(synthetic.Damage(make([]byte, 20), random))
		for range 50 { // This reads far past the end.
			number := r.Golomb(random.Uint32N(8))
			if number >= 1<<25 {
				t.Fatalf("read %d", number)
			}
		}
	}
}
