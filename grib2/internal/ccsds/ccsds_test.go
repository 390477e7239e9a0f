package ccsds

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/gridpress/gridpress/internal/guardpage"
	"github.com/gridpress/gridpress/internal/simd"
)

// checkKernel decodes any bytes with and without the kernel, against a guard page. The right values of valid streams
// are tested with the whole reader.
func checkKernel(t *testing.T, src []byte, bits, flags, blockSize, interval byte, count uint16) {
	t.Helper()
	src = guardpage.AtEnd(t, src)
	var results [][]uint32
	simd.Each(func() {
		var samples []uint32
		options := Options{int(bits), int(flags), int(blockSize), int(interval)}
		err := new(Decoder).Decode(src, int(count), options, func(batch []uint32) {
			samples = append(samples, batch...)
		})
		if err == nil && len(samples) != int(count) {
			t.Fatalf("%d samples, want %d", len(samples), count)
		}
		results = append(results, samples)
		if !slices.Equal(samples, results[0]) {
			t.Fatalf("instruction set %d gives other samples", simd.Active)
		}
	})
}

func TestKernelAgreesOnRandomBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		src := make([]byte, 1+random.IntN(1500))
		for i := range src {
			src[i] = byte(random.Uint32())
		}
		checkKernel(t, src, byte(1+random.IntN(32)), 14, 32, 128, uint16(random.IntN(len(src))))
	}
}

func FuzzDecode(f *testing.F) {
	file, err := os.ReadFile("../../../testdata/grib/packings.grib")
	if err != nil {
		f.Fatal(err)
	}
	const sections5And6 = 25 + 6
	for _, rest := range bytes.Split(file, []byte("\x00\x00\x00\x19\x05"))[1:] {
		bits := rest[14]
		flags := rest[16]
		blockSize := rest[17]
		interval := rest[19]
		count := binary.BigEndian.Uint16(rest[2:]) / 4
		f.Add(rest[sections5And6:min(len(rest), 1500)], bits, flags, blockSize, interval, count)
	}
	f.Fuzz(checkKernel)
}
