package ncfile

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAnyBoxOfAPlainArrayIsRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	file := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(file)
	for _, shape := range [][]int{{}, {30000}, {9000, 3}, {5, 700, 9}, {3, 2, 4, 1000}} {
		for _, size := range []int{1, 2, 3, 4, 8} {
			// Five bytes of other variables follow each step of the first axis.
			place := Placement{Offset: 7}
			array := file[place.Offset:][:size]
			if len(shape) > 0 {
				stepSize := WholeBox(shape[1:]).Len() * size
				place.RecordSize = int64(stepSize + 5)
				array = nil
				for step := range shape[0] {
					array = append(array, file[place.Offset+int64(step)*place.RecordSize:][:stepSize]...)
				}
			}
			values := InFile(bytes.NewReader(file), shape, TextType(size), place)
			for range 10 {
				box := WholeBox(slices.Clone(shape))
				for axis, length := range shape {
					if random.IntN(2) == 0 {
						box.Start[axis] = random.IntN(length)
						box.Count[axis] = 1 + random.IntN(length-box.Start[axis])
					}
				}
				got := make([]byte, box.Len()*size)
				want := make([]byte, len(got))
				CopyOverlap(want, box, array, WholeBox(shape), size)
				if err := values.Read(box, got); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("%v of %v in values of %d bytes: %v", box, shape, size, err)
				}
			}
		}
	}
}
