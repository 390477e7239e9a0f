package cf

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gridpress/gridpress/internal/element"
)

// floats returns a float variable on the dimensions, with text attributes given as pairs of a name and a value.
func floats(name, dims string, text ...string) Variable {
	v := Variable{Name: name, Type: element.Float32, Dims: strings.Fields(dims), Text: map[string]string{}}
	v.Shape = slices.Repeat([]int{3}, len(v.Dims))
	for pair := range slices.Chunk(text, 2) {
		v.Text[pair[0]] = pair[1]
	}
	return v
}

func TestRolesFollowEachConvention(t *testing.T) {
	for convention, c := range map[string]struct {
		variables []Variable
		fields    []string
	}{
		"CF": {[]Variable{
			floats("east", "y x", "standard_name", "projection_x_coordinate"),
			floats("phi", "y x", "units", "degree_N"),
			floats("direction", "y x", "units", "degree"),
			floats("latent", "y x"),
			floats("lat2d", "y x"),
			floats("lat2d", "y x"),
			floats("grid_center_lon", "cell", "units", "radians"),
			floats("x", "x"),
			floats("weight", "x"),
		}, []string{"direction", "latent"}},
		"WRF": {[]Variable{
			floats("XLAT_M", "Time y x", "MemoryOrder", "XY ", "units", "degrees latitude"),
			floats("XLONG_U", "Time y x", "MemoryOrder", "XY "),
			floats("MAPFAC_MX", "Time y x", "MemoryOrder", "XY "),
			floats("SINALPHA", "Time y x", "MemoryOrder", "XY "),
			floats("ZNU", "Time bottom_top", "MemoryOrder", "Z  "),
			floats("P_TOP", "Time", "MemoryOrder", "0  "),
			floats("T2", "Time y x", "MemoryOrder", "XY "),
		}, []string{"T2"}},
		"ROMS": {[]Variable{
			floats("lon_rho", "eta_rho xi_rho"),
			floats("x_psi", "eta_psi xi_psi"),
			floats("pm", "eta_rho xi_rho"),
			floats("zeta", "time eta_rho xi_rho"),
			floats("angle", "y x"),
		}, []string{"zeta", "angle"}},
		"UGRID": {[]Variable{
			floats("mesh", "", "node_coordinates", "a b", "face_node_connectivity", "corners"),
			floats("a", "node", "units", "m"),
			floats("b", "node", "units", "m"),
			floats("corners", "face three"),
			floats("sides", "edge two", "cf_role", "edge_node_connectivity"),
			floats("height", "time node"),
		}, []string{"height"}},
		"groups": {[]Variable{
			floats("data/t", "y x", "coordinates", "../grid/a /grid/b c d"),
			floats("grid/a", "y x"),
			floats("grid/b", "y x"),
			floats("c", "y x"),
			floats("grid/d", "y x"),
			floats("other/a", "y x"),
			floats("other/c", "y x"),
		}, []string{"data/t", "other/a", "other/c"}},
	} {
		roles := NewDataset(c.variables).Roles()
		var fields []string
		for _, v := range c.variables {
			if roles[v.Name] == field {
				fields = append(fields, v.Name)
			}
		}
		if diff := cmp.Diff(c.fields, fields); diff != "" {
			t.Errorf("%s: %s", convention, diff)
		}
	}
}

func TestLevelsAreToldByTheirCoordinates(t *testing.T) {
	d := NewDataset([]Variable{floats("p", "p", "units", "dbar"), floats("k", "k", "positive", "up"),
		floats("y", "y", "positive", "up", "axis", "Y")})
	for dims, want := range map[string]LevelKind{"t p x": PressureLevels, "t k x": OtherLevels, "t y x": SingleLevel} {
		if got := d.LevelKind(floats("sea/t", dims)); got != want {
			t.Errorf("(%s) has the levels %q, not %q", dims, got, want)
		}
	}
}

func TestTheDefaultFillIsMissingUnlessAnotherIsDeclared(t *testing.T) {
	v := Variable{Type: element.Int16, Numbers: map[string][]float64{"missing_value": {-9}}}
	if got := v.MissingValues(); !slices.Equal(got, []float64{-32767, -9}) {
		t.Errorf("without a _FillValue: %v", got)
	}
	v.Numbers["_FillValue"] = []float64{-1}
	v.Text = map[string]string{"_Unsigned": "true"}
	if got := v.MissingValues(); !slices.Equal(got, []float64{65535, 65527}) {
		t.Errorf("unsigned, with a _FillValue: %v", got)
	}
}

func TestUnpackGivesPhysicalValues(t *testing.T) {
	v := Variable{Type: element.Int16, Numbers: map[string][]float64{"scale_factor": {0.5}, "add_offset": {10}}}
	values := []float64{4, -32767}
	v.Unpack(values)
	if values[0] != 12 || !math.IsNaN(values[1]) {
		t.Errorf("got %v", values)
	}
}

func TestEveryRecordOfRoundingIsAnEarlierLoss(t *testing.T) {
	v := floats("t", "x")
	if v.EarlierLoss() != "" {
		t.Errorf("a plain variable has lost by %s", v.EarlierLoss())
	}
	v.Text["quantization"] = "info"
	if got := v.EarlierLoss(); got != `quantization = "info"` {
		t.Errorf("got %s", got)
	}
	v.Numbers = map[string][]float64{"quantization_nsd": {3}}
	if got := v.EarlierLoss(); got != "quantization_nsd = 3" {
		t.Errorf("got %s", got)
	}
}
