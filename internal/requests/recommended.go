package requests

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gridpress/gridpress/internal/cf"
	"github.com/gridpress/gridpress/internal/units"
	"github.com/gridpress/gridpress/lossy"
)

// waterDepth is the unit of the quantities that other sources give as a mass of water on each square metre.
const waterDepth = "m of water equivalent"

// era5Units lists, for each unit, ECMWF's short names of the quantities that ERA5 gives in it. The published bounds are
// in these units, but the catalogue does not state them. They are from ECMWF's parameter tables.
var era5Units = map[string]string{
	"K": "t 2t 2d mn2t mx2t skt sst tsn stl1 stl2 stl3 stl4 istl1 istl2 istl3 istl4 lblt lict lmlt ltlt kx totalx",

	"1": "cc lcc mcc hcc tcc alnid alnip aluvd aluvp asn fal cl cvl cvh lsm ci ilspf avg_ilspf lai_lv lai_hv " +
		"swvl1 swvl2 swvl3 swvl4 bfi cdww lshf msqs wsk wsp wss isor phiaw phioc tauoc ptype slt tvl tvh",

	"W m-2": "ishf avg_ibld avg_ishf avg_sdirswrf avg_sdirswrfcs avg_sdlwrf avg_sdlwrfcs avg_sdswrf avg_sdswrfcs " +
		"avg_sduvrf avg_slhtf avg_snlwrf avg_snlwrfcs avg_snswrf avg_snswrfcs avg_tdswrf avg_tnlwrf avg_tnlwrfcs " +
		"avg_tnswrf avg_tnswrfcs",

	"J m-2": "bld cdir fdir gwd slhf sshf ssr ssrc ssrd ssrdc str strc strd strdc tisr tsr tsrc ttr ttrc uvb",

	waterDepth:      "tp cp lsp ro sro ssro csf lsf sf es sd smlt src",
	"m":             "blh cbh deg0l dl hmax licd lmld sdor shts shww swh swh1 swh2 swh3 wmb",
	"m s-1":         "u v 10u 10v 100u 100v u10n v10n 10fg i10fg ust vst wind wstar",
	"m2 s-2":        "z cin",
	"s":             "mp1 mp2 mpts mpww mwp mwp1 mwp2 mwp3 p1ps p2ps p1ww p2ww pp1d tmax",
	"Pa":            "msl sp",
	"Pa s-1":        "w",
	"N m-2 s":       "ewss nsss lgws mgws",
	"kg m-2":        "tciw tclw tcrw tcslw tcsw tcw tcwv",
	"kg m-2 s-1":    "avg_esrwe avg_smr avg_ssurfror avg_surfror",
	"kg m-3":        "rhoao rsn",
	"K m2 kg-1 s-1": "pv",
	"radians":       "anor dwps dwww wdw",
	"degrees":       "dwi mdts mdww mwd mwd1 mwd2 mwd3",
}

// era5UnitsOf returns the units of the quantities that a recommendation is for, or "" if they are not known.
func era5UnitsOf(r recommendation) string {
	for _, name := range (filter{Filters: r.Filters}).shortNames() {
		for unit, names := range era5Units {
			if slices.Contains(strings.Fields(names), name) {
				return unit
			}
		}
	}
	return ""
}

// finder finds the published requirements of a dataset's variables.
type finder struct {
	catalogue catalogue
	dataset   cf.Dataset
	notes     []string
}

// find returns a variable's published requirement, in the variable's own units. Where its units do not suit, that is
// an error if the variable was asked for by name, and otherwise it stays lossless.
func (f *finder) find(v cf.Variable, named bool) (lossy.Requirement, error) {
	name := path.Base(v.Name)
	markers := map[string]string{
		"cf-short-name":    name,
		"cf-standard-name": v.Text["standard_name"],
		"grib-short-name":  cmp.Or(v.Text["GRIB_shortName"], name),
		"level-kind":       string(f.dataset.LevelKind(v)),
	}
	var clauses []string
	for _, r := range f.catalogue.Recommendations {
		if !(filter{Kind: "all", Filters: r.Filters}).passes(markers) {
			continue
		}
		all := published{Kind: "all", Requirements: r.Requirements}
		conversion, err := f.conversion(v, era5UnitsOf(r), all.hasUnits())
		if err != nil && named {
			return lossy.Requirement{}, fmt.Errorf("%w on %s: %w", lossy.ErrRequirement, v.Name, err)
		}
		if err != nil {
			f.note("%s stays lossless: %v", v.Name, err)
			return lossy.Requirement{}, nil
		}
		for _, clause := range all.clauses(conversion) {
			if !slices.Contains(clauses, clause) {
				clauses = append(clauses, clause)
			}
		}
	}
	if len(clauses) == 0 {
		f.note("%s has no published requirement, so it stays lossless", v.Name)
		return lossy.Requirement{}, nil
	}
	return lossy.Parse(strings.Join(clauses, ","))
}

// conversion returns what takes a published bound from ERA5's units to a variable's.
func (f *finder) conversion(v cf.Variable, era5 string, needed bool) (units.Conversion, error) {
	own := strings.Trim(v.Text["units"], " \x00")
	// ecCodes gives a field of classes the number of its code table for units.
	isClass := era5 == "1" && strings.Contains(strings.ToLower(own), "code table")
	switch {
	case !needed, isClass:
		return units.Conversion{Scale: 1}, nil
	case era5 == "":
		return units.Conversion{}, fmt.Errorf("the units of its published bound are not known")
	case own == "":
		if era5 != "1" {
			f.note("%s states no units, so it is taken to be in %s, as in ERA5", v.Name, era5)
		}
		return units.Conversion{Scale: 1}, nil
	}
	conversion, convertible := units.Between(era5, own, era5 == waterDepth)
	if !convertible {
		return conversion, fmt.Errorf("its published bound is in %s, which cannot be converted to %q", era5, own)
	}
	return conversion, nil
}

func (f *finder) note(format string, values ...any) {
	note := fmt.Sprintf(format, values...)
	if !slices.Contains(f.notes, note) {
		f.notes = append(f.notes, note)
	}
}
