package plan

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// Moves lists the changes of CUDA.jl that win the most nodes, and give up none that may work
// today. Those that avoid a known fault come first. It is nil if there are none.
func Moves(c *check.Check) (moves []check.Move) {
	findings := c.All()
	i := slices.IndexFunc(findings, func(f check.Finding) bool { return !f.Fix.Release.IsEmpty() })
	if i < 0 {
		return nil
	}
	asked := findings[i].Fix.Release
	tooOld := findings.Find(check.ID{Code: check.PackageUnsupported, Subject: check.TheJulia})
	worthOf := func(cudaJL release.CUDAJL) int {
		if tooOld != nil && !tooOld.Fix.Release.Has(cudaJL.Version) {
			return 0
		}
		return worth(c, cudaJL, asked)
	}
	best := 0
	for _, cudaJL := range release.CUDAJLs() {
		best = max(best, worthOf(cudaJL))
	}
	if best == 0 {
		return nil
	}

	add := func(keepsCuDNN bool, accepts func(release.Version) bool) {
		to := check.NewestRun(func(cudaJL release.CUDAJL) bool { return worthOf(cudaJL) == best && accepts(cudaJL.Version) })
		move := check.Move{To: to, KeepsCuDNN: keepsCuDNN, UpdatesAll: tooOld != nil}
		if !to.IsEmpty() && !slices.Contains(moves, move) {
			moves = append(moves, move)
		}
	}
	if slices.ContainsFunc(c.Results, mayLoseCuDNN) {
		add(true, func(v release.Version) bool { return v.Major == 5 && v.Minor == 8 }) // Only these take that cuDNN.
	}
	add(false, func(v release.Version) bool { return !hasOwnFault(c, v) })
	add(false, func(release.Version) bool { return true })
	return moves
}

// worth grows with the nodes that a release wins, and is 0 if it loses one. Among equals, the releases that a finding asks for win.
func worth(c *check.Check, cudaJL release.CUDAJL, asked check.Releases) (worth int) {
	for _, result := range c.Results {
		switch suits := result.Suits(cudaJL); {
		case !suits && !result.IsUnfit():
			return 0
		case suits && result.IsUnfit():
			worth += 2
		}
	}
	if asked.Has(cudaJL.Version) {
		worth++
	}
	return worth
}

// hasOwnFault reports whether a release of CUDA.jl has a known fault on any node.
func hasOwnFault(c *check.Check, cudaJL release.Version) bool {
	return slices.ContainsFunc(c.Results, func(result *check.Result) bool {
		return slices.ContainsFunc(result.Faults(cudaJL), func(fault release.Fault) bool { return fault.Package == "CUDA" })
	})
}

// mayLoseCuDNN reports whether the project's cuDNN runs on a GPU that later releases have dropped.
func mayLoseCuDNN(result *check.Result) bool {
	isOld := len(result.Node.GPUs) > 0 && result.Node.GPUs[0].Before(cuda.V(7, 5))
	hasLostIt := predict.HasFault(result.Faults(result.CUDAJL.Version), release.NoLibraryCode)
	return isOld && result.Package(prefs.CuDNN) != nil && !result.Pin.Local && !hasLostIt
}
