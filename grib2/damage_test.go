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

// damageOffset returns the offset of the message that an error calls damaged, or -1.
func damageOffset(err error) int {
	fault, found := errors.AsType[*MessageError](err)
	if found && errors.Is(err, ErrDamaged) {
		return int(fault.Offset)
	}
	return -1
}

func TestEveryTruncationNamesItsMessage(t *testing.T) {
	for _, name := range []string{"scanning", "edition1"} {
		message := messageOf(testFile(name), 0)
		file := slices.Concat(message, message)
		for size := len(message) + 1; size < len(file); size++ {
			fields, err := Scan(bytes.NewReader(file[:size]), int64(size))
			if damageOffset(err) != len(message) || len(fields) != 1 {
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
			for header, octet := range map[string]int{"": 1, "\r\r\n": 8, "YGUZ98 KWBN\r\r\n": 3} {
				file := slices.Concat(message, []byte(header), message, message)
				start := len(message) + len(header)
				file[start+octet-1] ^= 0x10
				if _, err := Parse(file); damageOffset(err) != start {
					t.Fatalf("%s %d, octet %d: error %v", name, i, octet, err)
				}
			}
		}
	}
}

func TestBulletinHeadersAndPaddingArePassedOver(t *testing.T) {
	first := messageOf(testFile("scanning"), 0)
	second := messageOf(testFile("edition1"), 0)
	for padding := windowSize - 60; padding < windowSize+20; padding++ {
		header := []byte("****0000077777****\nYGUZ98 KWBN 141200 GRIB data\r\r\n")
		file := slices.Concat(header, first, make([]byte, padding), header, second, []byte("\r\r\n\x03"))
		fields, err := Scan(bytes.NewReader(file), int64(len(file)))
		if len(fields) != 2 || err != nil || !Sniff(file) {
			t.Fatalf("padding %d: %d fields, error %v", padding, len(fields), err)
		}
	}
}

func TestStrayBytesBetweenAndAfterMessagesArePassedOver(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	for _, name := range []string{"packings", "edition1"} {
		message := messageOf(testFile(name), 2)
		noise := make([]byte, 5000)
		for i := range noise {
			noise[i] = byte(random.Uint32())
		}
		for _, stray := range [][]byte{message[20:], message[len(message)-9:], []byte("7777"), noise} {
			if fields, err := Parse(slices.Concat(message, stray, message, stray)); len(fields) != 2 || err != nil {
				t.Errorf("%s with %d stray bytes: %d fields, error %v", name, len(stray), len(fields), err)
			}
		}
		if _, err := Parse(slices.Concat(make([]byte, 40), message[40:], message)); damageOffset(err) != 0 {
			t.Errorf("%s with its head zeroed: error %v", name, err)
		}
	}
}

func TestADamagedMessageHidesNoneAfterIt(t *testing.T) {
	for _, name := range []string{"scanning", "edition1"} {
		message := messageOf(testFile(name), 0)
		for size := 8; size < len(message); size++ {
			fields, err := Parse(slices.Concat(message, message[:size], message, message))
			if damageOffset(err) != len(message) || len(fields) != 3 {
				t.Fatalf("%s cut to %d bytes: %d fields, error %v", name, size, len(fields), err)
			}
		}
		for octet := range message {
			file := slices.Concat(message, message, message)
			file[octet] ^= 0x40
			if fields, _ := Parse(file); len(fields) < 2 || fields[len(fields)-2].Offset() != int64(len(message)) {
				t.Fatalf("%s with octet %d changed: %d fields", name, octet+1, len(fields))
			}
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
		if section == sectionGrid && err == nil {
			_, _, err = fields[0].Grid.LatLon(0)
		}
		if section == sectionProduct && err == nil {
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
	_, err := field.Values(nil)
	if field.Grid.Points != 0 || err == nil || !strings.Contains(err.Error(), "the limit is 268435456") {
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
		_, namesMessage := errors.AsType[*MessageError](err)
		if err != nil && !namesMessage || err == nil && len(values) != field.Grid.Points {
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
		if len(message) < 5000 {
			f.Add(message)
		}
	}
	f.Add(testFile("products")[:2000])
	f.Fuzz(exercise)
}
