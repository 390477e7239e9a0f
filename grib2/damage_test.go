package grib2

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestEveryTruncationNamesItsMessage(t *testing.T) {
	for _, name := range []string{"scanning", "edition1"} {
		message := messageOf(testFile(name), 0)
		file := slices.Concat(message, message)
		for size := len(message) + 1; size < len(file); size++ {
			fields, err := Scan(bytes.NewReader(file[:size]), int64(size))
			if fault := new(MessageError); !errors.As(err, &fault) || fault.Offset != int64(len(message)) || !errors.Is(err, ErrDamaged) || len(fields) != 1 {
				t.Fatalf("%s cut to %d bytes: %d fields, error %v", name, size, len(fields), err)
			}
		}
	}
}

func TestAMessageWithADamagedStartDoesNotVanish(t *testing.T) {
	for _, name := range generated {
		data := testFile(name)
		for i := range must(Parse(data)) {
			message := messageOf(data, i)
			for _, octet := range []int{1, 8} {
				file := slices.Concat(message, message, message)
				file[len(message)+octet-1] ^= 0x10
				if _, err := Parse(file); err == nil || !strings.Contains(err.Error(), fmt.Sprint("offset ", len(message))) {
					t.Fatalf("%s %d, octet %d: error %v", name, i, octet, err)
				}
			}
		}
	}
}

func TestBulletinHeadersAndPaddingArePassedOver(t *testing.T) {
	first, second := messageOf(testFile("scanning"), 0), messageOf(testFile("edition1"), 0)
	for padding := windowSize - 60; padding < windowSize+20; padding++ {
		header := []byte("****0000077777****\nYGUZ98 KWBN 141200 GRIB data\r\r\n")
		file := slices.Concat(header, first, make([]byte, padding), header, second, []byte("\r\r\n\x03"))
		if fields, err := Scan(bytes.NewReader(file), int64(len(file))); len(fields) != 2 || err != nil || !Sniff(file) {
			t.Fatalf("padding %d: %d fields, error %v", padding, len(fields), err)
		}
	}
}

func TestUnknownTemplatesAreRefusedByNumberAndHideNothing(t *testing.T) {
	good := messageOf(testFile("scanning"), 0)
	for section, octet := range map[int]int{3: 13, 4: 8, 5: 10} {
		odd := slices.Clone(good)
		binary.BigEndian.PutUint16(odd[must(Parse(good))[0].Address.Sections[section]+int64(octet)-1:], 999)
		fields := must(Parse(slices.Concat(odd, good)))
		_, err := fields[0].Values(nil)
		if section == 4 && err == nil {
			err = fields[0].Product.Err()
		}
		if !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), fmt.Sprintf("%d.999", section)) {
			t.Errorf("section %d: error %v", section, err)
		}
		must(fields[1].Values(nil))
		checkNothingLost(t, fields)
	}
}

func TestTooManyPointsAreRefusedByTheHeaders(t *testing.T) {
	message := messageOf(testFile("packings"), 7)
	binary.BigEndian.PutUint32(message[must(Parse(message))[0].Address.Sections[3]+6:], MaxPoints+1)
	field := must(Parse(message))[0]
	if _, err := field.Values(nil); field.Grid.Points != 0 || err == nil || !strings.Contains(err.Error(), "the limit is 268435456") {
		t.Error(err)
	}
}

func TestAnAddressNoticesAnotherField(t *testing.T) {
	data := testFile("products")
	fields := must(Parse(data))
	var address Address
	if err := address.UnmarshalText(must(fields[0].Address.MarshalText())); err != nil {
		t.Fatal(err)
	}
	must(ReadField(bytes.NewReader(data), int64(len(data)), address))
	data = data[fields[1].Offset():]
	if _, err := ReadField(bytes.NewReader(data), int64(len(data)), address); !errors.Is(err, ErrDamaged) {
		t.Error(err)
	}
}

// exercise makes every call on data that may be damaged.
func exercise(t *testing.T, data []byte) {
	t.Helper()
	fields, _ := Parse(data)
	const quick = 1 << 17
	fields = slices.DeleteFunc(fields, func(f *Field) bool { return f.Grid.Points > quick })
	for _, field := range fields {
		field.Keys()
		values, err := field.Values(nil)
		if fault := new(MessageError); err != nil && !errors.As(err, &fault) || err == nil && len(values) != field.Grid.Points {
			t.Fatalf("%d values, error %v", len(values), err)
		}
		_, _ = field.FitsFloat32()
		_, _ = field.Sample([]Place{{59.9, 350.1}, {0, 0}, {90, 0}})
		_, _ = field.Value(field.Grid.Points - 1)
		_, _ = field.Grid.WindAngle(field.Grid.Points - 1)
	}
	checkNothingLost(t, fields)
}

func seedMessages() (messages [][]byte) {
	for _, name := range generated {
		data := testFile(name)
		for i := range must(Parse(data)) {
			messages = append(messages, messageOf(data, i))
		}
	}
	return append(messages, rowByRow(20, make([]byte, 14)...).message(), listedLatitudes().message())
}

func TestFlippedBitsNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, message := range seedMessages() {
		for range 30 {
			flipped := slices.Clone(message)
			flipped[random.IntN(min(len(flipped), 200<<random.IntN(6)))] ^= 1 << random.IntN(8)
			exercise(t, flipped)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, message := range seedMessages() {
		if len(message) < 2000 {
			f.Add(message)
		}
	}
	f.Add(testFile("products")[:2000])
	f.Fuzz(exercise)
}
