package wire

import (
	"encoding/binary"
	"testing"
)

func TestUvarintReadsEveryLengthAndNoticesACut(t *testing.T) {
	for bits := range 64 {
		for _, want := range []uint64{1<<bits - 1, 1 << bits} {
			coded := binary.AppendUvarint(nil, want)
			r := NewReader(append(coded, 5))
			got := r.Uvarint()
			if got != want || r.Len() != 1 || r.Err() != nil {
				t.Errorf("%d reads as %d, and leaves %d bytes (error: %v)", want, got, r.Len(), r.Err())
			}
			cut := NewReader(coded[:len(coded)-1])
			cut.Uvarint()
			if cut.Err() == nil {
				t.Errorf("%d reads without its last byte", want)
			}
		}
	}
}
