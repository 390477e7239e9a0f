package units

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestConversions(t *testing.T) {
	for _, c := range []struct {
		from, to string
		want     Conversion
	}{
		{"m s**-1", "m/s", Conversion{1, 0}},
		{"m s**-1", "km h-1", Conversion{3.6, 0}},
		{"m s**-1", "meter second-1 \x00", Conversion{1, 0}},
		{"K", "degrees C", Conversion{1, -273.15}},
		{"K", "degF", Conversion{1.8, -459.67}},
		{"Pa", "hPa", Conversion{0.01, 0}},
		{"(0 - 1)", "%", Conversion{100, 0}},
		{"J m**-2", "W m-2 s", Conversion{1, 0}},
		{"W m**-2", "W / m^2", Conversion{1, 0}},
		{"kg m**-2 s**-1", "kg/m2/day", Conversion{86400, 0}},
		{"m of water equivalent", "mm", Conversion{1000, 0}},
		{"m", "kg m-2", Conversion{1000, 0}},
	} {
		got, convertible := Between(c.from, c.to, true)
		if !convertible || !cmp.Equal(got, c.want, cmpopts.EquateApprox(1e-12, 0)) {
			t.Errorf("%s to %s: got %v, %v", c.from, c.to, got, convertible)
		}
	}
}

func TestOtherQuantitiesAndUnknownUnitsAreRefused(t *testing.T) {
	for _, pair := range [][2]string{
		{"m**2 s**-2", "m"}, {"J m**-2", "W m-2"}, {"m", "kg m-2"}, {"m", "mm/day"}, {"m", "inches"}, {"K", "0.1 K"},
		{"1", "1e-3"}, {"m", "m-"},
	} {
		if got, convertible := Between(pair[0], pair[1], false); convertible {
			t.Errorf("%s to %s: got %v", pair[0], pair[1], got)
		}
	}
}
