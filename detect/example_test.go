package detect_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/cudapin/cudapin/detect"
)

func Example() {
	// A toolkit of which only the library's name tells the version.
	root, _ := os.MkdirTemp("", "cuda")
	defer os.RemoveAll(root)
	_ = os.WriteFile(filepath.Join(root, "libcudart.so.12.4.127"), nil, 0o644)

	machine := detect.New(detect.Options{Env: map[string]string{"CUDA_HOME": root}})
	if toolkit := machine.Toolkit(); toolkit != nil {
		fmt.Println(toolkit.Version, "via", toolkit.FoundVia, "from the", toolkit.VersionFrom)
	}
	// Output: 12.4 via CUDA_HOME from the filename
}

func ExampleIdentify() {
	c, _ := detect.Identify("libcublasLt.so.12")
	fmt.Println(c.Name, c.Group, c.Packages.Conda)
	// Output: cublasLt math libcublas
}
