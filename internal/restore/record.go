package restore

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"github.com/gridpress/gridpress/internal/ncfile"
	"github.com/gridpress/gridpress/internal/wire"
)

// The frame of a record. See "Layout" in docs/format-restore.md.
const (
	magic   = "gprecord"
	version = 1

	// The header has the magic, the version, and the source's size and SHA-256.
	headerSize = len(magic) + 1 + 8 + sha256.Size
	// The footer has a checksum of all before it, and the magic again.
	footerSize = 8 + len(magic)

	maxVariables = 1 << 20
)

var (
	// ErrNoRecord is for a file that never had a record, or that another program has copied.
	ErrNoRecord = errors.New("it has no record of its source's bytes")
	// ErrDamaged is for a record that fails its checksum or makes no sense.
	ErrDamaged = wire.ErrDamaged
	// ErrChanged is for a file whose variables no longer make the source.
	ErrChanged = errors.New("its values have changed since it was compressed")
	// ErrTooLarge is for a record that would pass the limit given to [Recorder.Finish].
	ErrTooLarge = errors.New("the record of the source's bytes would be too large")
)

// Record is what makes a source's bytes from a compressed file's values.
type Record struct {
	Size   int64  // of the source
	SHA256 string // of the source, in hexadecimal

	data      *io.SectionReader
	temporary *os.File // holds the data of a record that was just made; nil for one in a dataset
}

// Open returns the record of a compressed file. It can be used until the dataset is closed.
func Open(compressed *ncfile.Dataset) (*Record, error) {
	if compressed.Annex == nil || compressed.Annex.Size() < int64(headerSize+footerSize) {
		return nil, ErrNoRecord
	}
	r := &Record{data: compressed.Annex}
	if err := r.readFrame(); err != nil {
		return nil, err
	}
	return r, nil
}

// readFrame reads the header and tests the checksum.
func (r *Record) readFrame() error {
	header := make([]byte, headerSize)
	footer := make([]byte, footerSize)
	footerAt := r.data.Size() - int64(footerSize)
	if _, err := r.data.ReadAt(header, 0); err != nil {
		return err
	}
	if _, err := r.data.ReadAt(footer, footerAt); err != nil {
		return err
	}
	// A copy has other bytes at both ends, whereas damage seldom reaches both.
	if !bytes.HasPrefix(header, []byte(magic)) && !bytes.HasSuffix(footer, []byte(magic)) {
		return ErrNoRecord
	}
	checksum := xxh3.New()
	if _, err := io.Copy(checksum, io.NewSectionReader(r.data, 0, footerAt)); err != nil {
		return err
	}
	if !bytes.Equal(footer, appendFooter(nil, checksum.Sum64())) {
		return aboutRecord(wire.Damaged("checksum mismatch"))
	}
	fields := wire.NewReader(header[len(magic):])
	written := fields.Byte()
	if written != version {
		return aboutRecord(wire.Unsupported("version %d", written))
	}
	size := fields.Word(8)
	if size > math.MaxInt64/2 { // Adding an extent to an offset can then never overflow.
		return aboutRecord(wire.Damaged("a source of %d bytes", size))
	}
	r.Size = int64(size)
	r.SHA256 = hex.EncodeToString(fields.Rest())
	return nil
}

func appendHeader(dst []byte, size int64, hash []byte) []byte {
	dst = append(dst, magic...)
	dst = append(dst, version)
	dst = binary.LittleEndian.AppendUint64(dst, uint64(size))
	return append(dst, hash...)
}

func appendFooter(dst []byte, checksum uint64) []byte {
	return append(binary.LittleEndian.AppendUint64(dst, checksum), magic...)
}

func aboutRecord(err error) error { return fmt.Errorf("the record of its source's bytes: %w", err) }

// Length returns the bytes that the record takes in a file.
func (r *Record) Length() int64 { return r.data.Size() }

// Attach stores the record in a new file, which must have the values of the file that it was made for.
func (r *Record) Attach(w *ncfile.HDF5Writer) error { return w.WriteAnnex(r.data) }

// Close frees a record that [Recorder.Finish] gave. For any other it does nothing.
func (r *Record) Close() error {
	if r.temporary == nil {
		return nil
	}
	return r.temporary.Close()
}

// Check tests that the record can be read to its end, and that a dataset has every box that it names.
func (r *Record) Check(compressed *ncfile.Dataset) error {
	return r.eachSegment(compressed, func([]piece) error { return nil })
}

// eachSegment hands over the pieces of the source in order. They never add up to more than the source's size.
func (r *Record) eachSegment(compressed *ncfile.Dataset, use func([]piece) error) error {
	frames := bufio.NewReader(io.NewSectionReader(r.data, int64(headerSize), r.Length()-int64(headerSize+footerSize)))
	table, err := readVariableTable(frames, compressed)
	if err != nil {
		return aboutRecord(err)
	}
	for offset := int64(0); offset < r.Size; {
		pieces, err := readSegment(frames, table, offset)
		if errors.Is(err, ErrChanged) {
			return err
		}
		if err != nil {
			return aboutRecord(err)
		}
		for _, p := range pieces {
			offset += p.size()
			if offset > r.Size {
				return aboutRecord(wire.Damaged("it describes more than the source's %d bytes", r.Size))
			}
		}
		if err := use(pieces); err != nil {
			return err
		}
	}
	return nil
}

func readSegment(frames *bufio.Reader, table *variableTable, offset int64) ([]piece, error) {
	data, err := readCompressed(frames)
	if err != nil {
		return nil, err
	}
	pieces, err := decodeSegment(data, table, offset)
	if err == nil && pieces[0].size() == 0 {
		err = wire.Damaged("a segment is empty")
	}
	return pieces, err
}

func encodeVariableTable(table *variableTable) []byte {
	dst := wire.AppendCount(nil, len(table.paths))
	for _, path := range table.paths {
		dst = wire.AppendSection(dst, []byte(path))
	}
	return dst
}

// readVariableTable looks names up among the dataset's own variables only, so a record cannot lead to another file.
func readVariableTable(frames *bufio.Reader, compressed *ncfile.Dataset) (*variableTable, error) {
	data, err := readCompressed(frames)
	if err != nil {
		return nil, err
	}
	byPath := compressed.ByNetCDFPath()
	for _, v := range compressed.Variables {
		if !v.IsBareDimension() {
			byPath[v.Path] = v
		}
	}
	r := wire.NewReader(data)
	table := &variableTable{}
	for range r.Count(min(r.Len(), maxVariables)) {
		path := string(r.Section())
		table.paths = append(table.paths, path)
		table.variables = append(table.variables, byPath[path])
	}
	return table, r.Err()
}

var (
	// The encoder's tables take milliseconds to set up, which would count in a folder of small files.
	zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false), zstd.WithLowerEncoderMem(true))
	})
	zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxSegmentBytes), zstd.WithDecoderConcurrency(1))
	})
)

// compress returns data as a zstd frame behind its length.
func compress(data []byte) ([]byte, error) {
	encoder, err := zstdEncoder()
	if err != nil {
		return nil, err
	}
	return wire.AppendSection(nil, encoder.EncodeAll(data, nil)), nil
}

func readCompressed(frames *bufio.Reader) ([]byte, error) {
	size, err := binary.ReadUvarint(frames)
	if err != nil || size > maxSegmentBytes {
		return nil, wire.Damaged("a frame is missing or too long")
	}
	frame, err := io.ReadAll(io.LimitReader(frames, int64(size)))
	if err != nil {
		return nil, err
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	data, err := decoder.DecodeAll(frame, nil)
	if err != nil {
		return nil, wire.Damaged("zstd: %v", err)
	}
	return data, nil
}
