package grib2

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Address says where a field lies, so that another process can read it without scanning the file again.
type Address struct {
	Sections [8]int64 // their offsets, by number; 0 for an absent one
	End      int64    // of the field's last section
	Check    uint64   // a hash of the headers
}

var errChanged = damaged("the file has changed since it was opened")

// ReadField returns the field at an address. It is an error if the file holds another there now.
func ReadField(file io.ReaderAt, size int64, address Address) (*Field, error) {
	return Source{Reader: file, Size: size}.Field(address)
}

// Field is [ReadField] for a source.
func (s Source) Field(address Address) (*Field, error) {
	file := &source{Source: s}
	p := newParser()
	p.source = file
	field, err := p.parseField(address)
	if errors.Is(err, ErrDamaged) || err == nil && field.Address != address {
		err = errChanged
	}
	if err != nil {
		return nil, file.fault(address.Sections[0], err)
	}
	return field, nil
}

// OwnBytes returns the part of the file that holds the field's values. Before it lie only headers, and at times a
// bitmap, that the other fields of its message share.
func (a *Address) OwnBytes() (from, to int64) {
	if a.Sections[sectionData] == 0 { // edition 1 has no such section, and one field in a message
		return a.Sections[0], a.End
	}
	return a.Sections[sectionProduct], a.End
}

// offsets lists the address's offsets in the order of its text.
func (a *Address) offsets() []*int64 {
	var offsets []*int64
	for i := range a.Sections {
		offsets = append(offsets, &a.Sections[i])
	}
	return append(offsets, &a.End)
}

// MarshalText returns the address as a short word.
func (a Address) MarshalText() ([]byte, error) {
	raw := binary.LittleEndian.AppendUint64(nil, a.Check)
	for _, offset := range a.offsets() {
		raw = binary.AppendUvarint(raw, uint64(*offset))
	}
	return base64.RawURLEncoding.AppendEncode(nil, raw), nil
}

// UnmarshalText reads what MarshalText wrote.
func (a *Address) UnmarshalText(text []byte) error {
	const checkSize = 8
	invalid := func() error { return fmt.Errorf("%q is not the address of a field", text) }
	raw, err := base64.RawURLEncoding.AppendDecode(nil, text)
	if err != nil || len(raw) < checkSize {
		return invalid()
	}
	a.Check = binary.LittleEndian.Uint64(raw)
	raw = raw[checkSize:]
	for _, offset := range a.offsets() {
		value, size := binary.Uvarint(raw)
		if size <= 0 {
			return invalid()
		}
		*offset = int64(value)
		raw = raw[size:]
	}
	return nil
}
