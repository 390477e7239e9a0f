package convert_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/gridpress/gridpress/convert"
)

// A file is compressed, audited without its original, and given back.
func Example() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	ctx := context.Background()
	small := filepath.Join(folder, "small.nc")

	if _, err := convert.Compress(ctx, "era5.nc", small, convert.Options{}); err != nil {
		log.Fatal(err)
	}
	verdict, err := convert.Verify(ctx, "", small, convert.Options{})
	if err != nil {
		log.Fatal(err)
	}
	restored, err := convert.Decompress(ctx, small, filepath.Join(folder, "era5.nc"), convert.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verdict.OK, restored.SameBytes)
}
