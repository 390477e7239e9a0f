// Package element names the types that an array may hold, and views a slice of any of them as bytes and back.
// Memory is little-endian on every supported platform, so a view is also the format's byte order.
package element

//go:generate go run -C ../asmgen ./codecs internal/element

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Type is the type of an array's elements. The numbers are part of the format.
type Type uint8

// The element types. Bytes stands for data that is no numeric array.
const (
	Bytes Type = iota
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float32
	Float64
)

// Number is any Go type that has a Type.
type Number interface {
	~int8 | ~int16 | ~int32 | ~int64 | Word | ~float32 | ~float64
}

// Word is an unsigned integer that holds the bits of one element.
type Word interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64
}

var traits = [...]struct {
	name string
	size int
}{
	Bytes: {"bytes", 1}, Int8: {"int8", 1}, Uint8: {"uint8", 1}, Int16: {"int16", 2}, Uint16: {"uint16", 2},
	Int32: {"int32", 4}, Uint32: {"uint32", 4}, Int64: {"int64", 8}, Uint64: {"uint64", 8},
	Float32: {"float32", 4}, Float64: {"float64", 8},
}

var byKind = [...]Type{
	reflect.Int8: Int8, reflect.Uint8: Uint8, reflect.Int16: Int16, reflect.Uint16: Uint16,
	reflect.Int32: Int32, reflect.Uint32: Uint32, reflect.Int64: Int64, reflect.Uint64: Uint64,
	reflect.Float32: Float32, reflect.Float64: Float64,
}

// TypeOf returns the Type of T.
func TypeOf[T Number]() Type { return byKind[reflect.TypeFor[T]().Kind()] }

// Valid reports whether t is one of the types above.
func (t Type) Valid() bool { return int(t) < len(traits) }

// Size returns the bytes in one element.
func (t Type) Size() int { return traits[t].size }

// IsFloat reports whether t is Float32 or Float64.
func (t Type) IsFloat() bool { return t == Float32 || t == Float64 }

// IsSigned reports whether t is a signed integer.
func (t Type) IsSigned() bool { return t == Int8 || t == Int16 || t == Int32 || t == Int64 }

// String returns the name that Go and numpy share, or "bytes".
func (t Type) String() string {
	if !t.Valid() {
		return fmt.Sprintf("type %d", uint8(t))
	}
	return traits[t].name
}

// MarshalText returns the name.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// AsBytes views values as bytes, without a copy.
func AsBytes[T Number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}

// View views data as whole values of T, without a copy.
func View[T Number](data []byte) []T {
	size := int(unsafe.Sizeof(T(0)))
	if len(data) < size {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/size)
}
