package prefs_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/cudapin/cudapin/prefs"
)

func Example() {
	dir, _ := os.MkdirTemp("", "project")
	defer os.RemoveAll(dir)
	opts := prefs.Options{Project: dir, Julia: "1.12"}

	change := prefs.Change{Version: &prefs.Version{Major: 12, Minor: 4}, Local: new(true)}
	if _, err := prefs.Write(context.Background(), opts, change); err != nil {
		log.Panic(err)
	}

	config, err := prefs.Load(opts)
	if err != nil {
		log.Panic(err)
	}
	version := config.Runtime.Version
	fmt.Println(version.Value, config.Runtime.Local.Value, filepath.Base(version.Origin.String()))
	// Output: 12.4 true LocalPreferences.toml:2
}
