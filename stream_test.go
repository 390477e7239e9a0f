package gridpress

import (
	"bytes"
	"testing"

	"github.com/gridpress/gridpress/codecs"
)

func TestPartitionCoversTheArray(t *testing.T) {
	for _, shape := range [][]int{
		{}, {0, 5}, {7}, {3, 721, 1440}, {5, 721, 1440}, {3, 9, 721, 1440}, {2, 1<<22 + 1}, {2, 3500, 7000}, {1 << 30},
	} {
		layout := Layout{Type: Float32, Shape: shape}
		blocks, covered := layout.partition(), 0
		for index := range blocks.count {
			start, end, part := blocks.locate(index, shape, nil)
			n := Layout{Shape: part}.Len()
			if start != covered || end-start != 4*n || n == 0 || n > codecs.MaxValues {
				t.Fatalf("shape %v: block %d is bytes %d to %d with shape %v, after %d bytes",
					shape, index, start, end, part, covered)
			}
			covered = end
		}
		if covered != layout.Size() {
			t.Errorf("shape %v: %d of %d bytes are covered", shape, covered, layout.Size())
		}
	}
}

func TestThreadsGiveTheSameBytes(t *testing.T) {
	layout := Layout{Type: Int16, BigEndian: true, Shape: []int{9, 1000, 1000}}
	data := make([]byte, layout.Size())
	for i := 1; i < len(data); i += 2 {
		data[i] = byte(i * i >> 33)
	}
	one, err := AppendEncodeBytes(nil, data, layout, Options{})
	if err != nil {
		t.Fatal(err)
	}
	many, err := AppendEncodeBytes(nil, data, layout, Options{Threads: 3})
	if err != nil || !bytes.Equal(one, many) {
		t.Fatalf("three threads gave other bytes (error: %v)", err)
	}
	decoded := make([]byte, len(data))
	if err := DecodeBytes(decoded, many, AllCores); err != nil || !bytes.Equal(decoded, data) {
		t.Fatalf("decoding gave other bytes (error: %v)", err)
	}
}
