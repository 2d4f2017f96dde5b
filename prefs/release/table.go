package release

import (
	"cmp"

	"github.com/cudapin/cudapin/detect/cuda"
)

// row is one step of upstream's history. It gives only what changed, and holds up to the next row.
type row struct {
	// from is the first release of CUDA.jl in the row. It is empty where only the JLLs have been released.
	from string
	// These are the newest releases that its [compat] allows. From 6.0 that is CUDACore's.
	runtime, driver, compiler, discovery string
	// toolkit is a CUDA that the runtime has gained with this minor release. With isPreview, only a pin selects it.
	toolkit   cuda.Version
	isPreview bool
	// These are its floors, from src/initialization.jl and lib/cudadrv/state.jl.
	oldestDriver, oldestToolkit, oldestGPU cuda.Version
}

// history follows the tags of JuliaGPU/CUDA.jl, and after 6.3.0 its NEWS.md and the General
// registry. A new release is a new row at the end, which also tells what is newer than the table.
// A row without changes marks a release at which [CUDAJLOf] or [Faults] changes its answer.
var history = []row{
	{
		from: "4.0.0", runtime: "0.2.4+1", driver: "0.2.0", discovery: "0.1.2",
		oldestDriver: cuda.V(10, 2), oldestToolkit: cuda.V(10, 2), oldestGPU: cuda.V(3, 5),
	},
	{from: "4.1.0", runtime: "0.4.0+2", driver: "0.4.0", oldestDriver: cuda.V(11, 0)},
	{from: "4.1.2", runtime: "0.5.0+2", driver: "0.5.0+1", discovery: "0.2.4"},
	{from: "4.2.0", runtime: "0.6.0"},
	{from: "5.0.0", runtime: "0.9.2+4", driver: "0.6.0+4"},
	{from: "5.1.0", runtime: "0.10.1", driver: "0.7.0+1"},
	{from: "5.2.0", runtime: "0.11.1"},
	{from: "5.3.0", runtime: "0.12.1", driver: "0.8.1"},
	{from: "5.4.0", runtime: "0.14.1", driver: "0.9.2", discovery: "0.3.5"},
	{from: "5.5.0", runtime: "0.15.5", driver: "0.10.4"},
	{from: "5.7.0", runtime: "0.16.1", driver: "0.12.1"},
	{from: "5.7.2"},
	{from: "5.8.0", runtime: "0.17.1", driver: "0.13.1"},
	{from: "5.8.3", runtime: "0.19.2", driver: "13.5.0", compiler: "0.2.2", discovery: "1.0.0"},
	{from: "5.9.0", oldestDriver: cuda.V(12, 0), oldestToolkit: cuda.V(12, 0), oldestGPU: cuda.V(5, 0)},
	{from: "5.9.1"},
	{from: "5.9.2", compiler: "0.3.0+1"},
	{from: "5.9.6", compiler: "0.4.4"},
	{from: "5.10.0", runtime: "0.20.1", toolkit: cuda.V(13, 1)},
	{from: "5.11.0", runtime: "0.21.0+1", toolkit: cuda.V(13, 2)},
	{from: "5.11.2", discovery: "2.1.1"},
	{from: "6.0.0", discovery: "1.0.0"},
	{from: "6.1.0", discovery: "2.1.1"},
	{from: "6.2.0", runtime: "0.23.0+1", driver: "13.3.1", toolkit: cuda.V(13, 3)},
	{from: "6.3.0", runtime: "0.24.2", compiler: "0.5.1", toolkit: cuda.V(13, 4), isPreview: true},
	{from: "6.3.1", runtime: "0.24.4", driver: "13.5.0", compiler: "0.6.6"},
	{from: "6.4.0", runtime: "0.25.0+3", toolkit: cuda.V(13, 4), oldestDriver: cuda.V(10, 2), oldestToolkit: cuda.V(10, 2)},
	{from: "6.5.0"},
	{runtime: "0.26.0", toolkit: cuda.V(13, 5)},
}

// cudaJLs holds the rows of CUDA.jl's releases with every field filled in.
// newest holds the newest release of each package that the table knows.
var cudaJLs, newest = fillRows(history)

func fillRows(rows []row) (filled []row, last row) {
	for _, change := range rows {
		last = row{
			from:          cmp.Or(change.from, last.from),
			runtime:       cmp.Or(change.runtime, last.runtime),
			driver:        cmp.Or(change.driver, last.driver),
			compiler:      cmp.Or(change.compiler, last.compiler),
			discovery:     cmp.Or(change.discovery, last.discovery),
			oldestDriver:  cmp.Or(change.oldestDriver, last.oldestDriver),
			oldestToolkit: cmp.Or(change.oldestToolkit, last.oldestToolkit),
			oldestGPU:     cmp.Or(change.oldestGPU, last.oldestGPU),
		}
		if change.from != "" {
			filled = append(filled, last)
		}
	}
	return filled, last
}

// rowOf returns the row of a release of CUDA.jl. It is empty for one that is older than the table.
func rowOf(cudaJL Version) row {
	var found row
	for _, later := range cudaJLs {
		if cudaJL.since(later.from) {
			found = later
		}
	}
	return found
}
