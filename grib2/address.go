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
	Check    uint64   // a hash of the headers
}

// ReadField returns the field at an address. It is an error if the file holds another there now.
func ReadField(file io.ReaderAt, size int64, address Address) (*Field, error) {
	field, err := newParser(&source{reader: file, size: size}).parseField(address)
	if errors.Is(err, ErrDamaged) || err == nil && field.Address != address {
		err = damaged("the file has changed since it was opened")
	}
	if err != nil {
		return nil, &MessageError{address.Sections[0], err}
	}
	return field, nil
}

// MarshalText returns the address as a short word.
func (a Address) MarshalText() ([]byte, error) {
	raw := binary.LittleEndian.AppendUint64(nil, a.Check)
	for _, offset := range a.Sections {
		raw = binary.AppendUvarint(raw, uint64(offset))
	}
	return base64.RawURLEncoding.AppendEncode(nil, raw), nil
}

// UnmarshalText reads what MarshalText wrote.
func (a *Address) UnmarshalText(text []byte) error {
	invalid := fmt.Errorf("%q is not the address of a field", text)
	raw, err := base64.RawURLEncoding.AppendDecode(nil, text)
	if err != nil || len(raw) < 8 {
		return invalid
	}
	a.Check, raw = binary.LittleEndian.Uint64(raw), raw[8:]
	for i := range a.Sections {
		offset, size := binary.Uvarint(raw)
		if size <= 0 {
			return invalid
		}
		a.Sections[i], raw = int64(offset), raw[size:]
	}
	return nil
}
