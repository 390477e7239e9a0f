package grib2_test

import (
	"fmt"
	"log"
	"os"

	"github.com/gridpress/gridpress/grib2"
)

func ExampleParse() {
	data, err := os.ReadFile("../testdata/grib/products.grib")
	if err != nil {
		log.Fatal(err)
	}
	fields, err := grib2.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	field := fields[2]
	values, err := field.Values(nil)
	if err != nil {
		log.Fatal(err)
	}
	point, err := field.Grid.Nearest(59.5, -9.5)
	if err != nil {
		log.Fatal(err)
	}
	parameter := field.Parameter()
	fmt.Printf("%s at %g hPa after %v: %.0f %s\n",
		parameter.Name, field.Product.Level.Value, field.Product.Step, values[point], parameter.Units)
	// Output: Temperature at 850 hPa after 6h0m0s: 289 K
}
