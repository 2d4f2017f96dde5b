//go:build realworld && linux && amd64

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// twoNodes is a project that depends on the stand-in for the runtime JLL, on a
// node whose driver and toolkit can change. The stand-in learns from variables
// what the real JLL would find on that node.
type twoNodes struct {
	*sandbox
	julia []string
}

const (
	clusterDriver  = "driver/libcuda.so.1"
	clusterToolkit = "cuda"
)

func newCluster(t *testing.T, julia, pkgimages string) *twoNodes {
	c := &twoNodes{
		sandbox: realSandbox(t, julia),
		julia:   []string{"julia", "--startup-file=no", "--project", "--pkgimages=" + pkgimages},
	}
	fixture.Standin(t, c.path("app"), c.path("home/.julia"))
	c.write("app/Project.toml", fmt.Sprintf("[deps]\nCUDA_Runtime_jll = %q\n", prefs.UUID(prefs.Runtime)))
	c.dir = c.path("app")
	return c
}

func (c *twoNodes) pin(table string) {
	c.write("app/LocalPreferences.toml", "[CUDA_Runtime_jll]\n"+table)
}

func (c *twoNodes) remove(name string) { fixture.Must(c, os.RemoveAll(c.path(name))) }

func (c *twoNodes) loadToolkit(version string) {
	c.remove(clusterToolkit)
	fixture.Toolkit(c, c.path(clusterToolkit), version)
	c.env["CUDA_HOME"] = c.path(clusterToolkit)
	c.env["LD_LIBRARY_PATH"] = c.path(clusterToolkit + "/lib64")
	c.env["STANDIN_CUDA"] = version
	delete(c.env, "STANDIN_DRIVER")
}

func (c *twoNodes) installDriver(version string) {
	fixture.Write(c, c.path(clusterDriver), fixture.Driver(version, "8.0"))
	c.env["LD_LIBRARY_PATH"] = c.path("driver")
	c.env["STANDIN_CUDA"] = version
	c.env["STANDIN_DRIVER"] = c.path(clusterDriver)
}

// unload takes the toolkit and the driver off the search path.
func (c *twoNodes) unload() {
	for _, name := range []string{"CUDA_HOME", "LD_LIBRARY_PATH", "STANDIN_CUDA", "STANDIN_DRIVER"} {
		delete(c.env, name)
	}
}

// predicts returns the outcome in the words of loads, and whether a cache is stale.
func (c *twoNodes) predicts() (tags string, stale bool) {
	c.Helper()
	before := fixture.Snapshot(c, c.path("home"))
	r := c.report(c.run("cudapin", "check", "--json"))
	if fixture.Snapshot(c, c.path("home")) != before {
		c.Fatalf("check changed the depot")
	}

	if r.Outcome.Version == nil && r.OK == slices.Contains(codes(r), "cache-stale") {
		c.Errorf("with no CUDA the check must fail just if the cache is stale, but it gives %s", severities(r))
	}

	tags = "none"
	if r.Outcome.Version != nil {
		tags = fmt.Sprint(*r.Outcome.Version, " ", r.Outcome.Source)
	}
	return tags, slices.Contains(codes(r), "cache-stale")
}

// loads returns what real Julia has, such as "12.4 local", "12.9 artifact" or "none".
func (c *twoNodes) loads() string {
	c.Helper()
	const script = `using CUDA_Runtime_jll
		tags = CUDA_Runtime_jll.host_platform.tags
		print(tags["cuda"], tags["cuda"] == "none" ? "" : tags["cuda_local"] == "true" ? " local" : " artifact")`
	return c.must(append(c.julia, "-e", script)...)
}

// tryFix runs fix and then Julia. Afterwards it puts the project and the caches back as they were.
func (c *twoNodes) tryFix(step, want string) {
	c.Helper()
	changed := []string{c.path("app"), c.path("home/.julia/compiled")}
	for _, dir := range changed {
		c.must("cp", "-a", dir, dir+".saved")
	}

	said := c.run("cudapin", "fix")
	predicted, stale := c.predicts()
	if loaded := c.loads(); loaded != want || predicted != want || stale {
		c.Errorf("%s, after fix: want %s; Julia loads %s, cudapin says %s (stale: %t)\n%s%s",
			step, want, loaded, predicted, stale, said.stdout, said.stderr)
	}

	for _, dir := range changed {
		fixture.Must(c, os.RemoveAll(dir))
		fixture.Must(c, os.Rename(dir+".saved", dir))
	}
}

// cacheSteps is one project's life on a cluster. Each step starts where the last has ended.
var cacheSteps = []struct {
	name  string
	do    func(c *twoNodes)
	loads string
	// cured is what Julia must load after fix. It is empty if no cache is stale.
	cured string
}{
	{name: "a pin", loads: "12.4 local", do: func(c *twoNodes) {
		c.loadToolkit("12.4")
		c.pin("version = '12.4'\nlocal = 'true'")
	}},
	{name: "another pin", loads: "12.6 local", do: func(c *twoNodes) {
		c.loadToolkit("12.6")
		c.pin("version = '12.6'\nlocal = 'true'")
	}},
	{name: "the first pin again", loads: "12.4 local", do: func(c *twoNodes) {
		c.loadToolkit("12.4")
		c.pin("version = '12.4'\nlocal = 'true'")
	}},
	{name: "no pin and no driver", loads: "none", do: func(c *twoNodes) {
		c.unload()
		c.pin("")
	}},
	{name: "a driver appears", loads: "none", cured: "12.9 artifact", do: func(c *twoNodes) {
		c.installDriver("12.9")
	}},
	{name: "the stale file is deleted", loads: "12.9 artifact", do: func(c *twoNodes) {
		for _, cache := range c.report(c.run("cudapin", "status", "--json")).Caches {
			if cache.State == "stale" {
				fixture.Must(c, os.Remove(cache.File))
			}
		}
	}},
	{name: "the driver is off the search path", loads: "12.9 artifact", do: (*twoNodes).unload},
	{name: "the driver is touched", loads: "12.9 artifact", do: func(c *twoNodes) {
		c.installDriver("12.9")
		fixture.Must(c, os.Chtimes(c.path(clusterDriver), time.Time{}, time.Unix(1800000000, 0)))
	}},
	{name: "the driver changes", loads: "13.2 artifact", do: func(c *twoNodes) {
		c.installDriver("13.2")
	}},
	{name: "back on the login node", loads: "none", do: func(c *twoNodes) {
		c.unload()
		c.remove(clusterDriver)
	}},
	// The stand-in lists no GPU, so the fix stays below CUDA 13.
	{name: "on the GPU node again", loads: "none", cured: "12.9 artifact", do: func(c *twoNodes) {
		c.installDriver("13.2")
	}},
	{name: "local mode alone", loads: "12.4 local", do: func(c *twoNodes) {
		c.loadToolkit("12.4")
		c.pin("local = 'true'")
	}},
	{name: "the toolkit is upgraded", loads: "12.4 local", cured: "12.6 local", do: func(c *twoNodes) {
		c.loadToolkit("12.6")
	}},
	{name: "a pin for artifacts", loads: "12.4 artifact", do: func(c *twoNodes) {
		c.unload()
		c.pin("version = '12.4'")
	}},
	{name: "another spelling", loads: "12.4 local", do: func(c *twoNodes) {
		c.loadToolkit("12.4")
		c.pin("version = '12.4.1'\nlocal = true")
	}},
	{name: "the legacy form", loads: "12.4 local", do: func(c *twoNodes) {
		c.pin("version = 'local'\nactual_version = '12.4'")
	}},
	{name: "only actual_version changes", loads: "12.4 local", cured: "12.6 local", do: func(c *twoNodes) {
		c.loadToolkit("12.6")
		c.pin("version = 'local'\nactual_version = '12.6'")
	}},
}

func TestRealJuliaLoadsTheCacheThatIsPredicted(t *testing.T) {
	for _, julia := range julias {
		for _, pkgimages := range []string{"yes", "no"} {
			t.Run(julia+"/pkgimages="+pkgimages, func(t *testing.T) {
				t.Parallel()
				c := newCluster(t, julia, pkgimages)
				for _, step := range cacheSteps {
					step.do(c)
					predicted, stale := c.predicts()
					loaded := c.loads()
					if loaded != step.loads || predicted != loaded || stale != (step.cured != "") {
						t.Fatalf("%s: want %s; Julia loads %s, cudapin said %s (stale: %t)\n%s",
							step.name, step.loads, loaded, predicted, stale, c.run("cudapin", "status", "--explain").stdout)
					}
					if stale {
						c.tryFix(step.name, step.cured)
					}
				}
			})
		}
	}
}

func TestRealJuliaThrowsOnADamagedCacheUntilFixed(t *testing.T) {
	for _, julia := range julias {
		t.Run(julia, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, julia, "yes")
			c.loadToolkit("12.4")
			c.pin("version = '12.4'\nlocal = 'true'")
			c.loads()
			cache := c.report(c.run("cudapin", "status", "--json")).Caches[0]
			fixture.Must(t, os.Truncate(cache.File, 400))

			c.want(c.run("cudapin", "check"), 1, "[cache-damaged]")
			c.want(c.run(append(c.julia, "-e", "using CUDA_Runtime_jll")...), 1, "EOFError")
			if said := c.must("cudapin", "fix"); !strings.Contains(c.loads(), "12.4") {
				t.Errorf("fix did not mend it:\n%s", said)
			}
			c.want(c.run("cudapin", "check"), 0)
		})
	}
}

func TestRealJuliaFailsWithoutItsPackageAndSoDoesExec(t *testing.T) {
	c := newCluster(t, "1.12", "no")
	c.pin("version = '12.4'")
	load := append(c.julia, "-e", "using CUDA_Runtime_jll")
	job := append([]string{"cudapin", "exec", "--"}, load...)
	c.must(job...)

	c.remove("home/.julia/packages")
	c.want(c.run(load...), 1, "does not seem to be installed")
	c.want(c.run(job...), exitGate, "[artifact-missing]")
}

// The emulator plays an older node for Julia and cudapin alike.
func TestRealJuliaFailsInAReadOnlyDepotJustWhereCheckDoes(t *testing.T) {
	for _, julia := range julias {
		t.Run(julia, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, julia, "yes")
			c.loadToolkit("12.4")
			c.pin("version = '12.4'\nlocal = 'true'")
			c.write("plain-file", "") // Even root cannot write below a file.
			readOnly := "JULIA_DEPOT_PATH=" + c.path("plain-file/depot") + ":" + c.path("home/.julia") + ":"
			cudapin := build(t, c.path("cudapin"), "nodlopen")
			agree := func(step string, status int, emulator ...string) {
				start := append([]string{"env", readOnly}, emulator...)
				loaded := c.run(append(start, tool(t, "julia-"+julia+"/bin/julia"), "--startup-file=no", "--project", "-e", "using CUDA_Runtime_jll")...)
				checked := c.run(append(start, cudapin, "check")...)
				if loaded.status != status || checked.status != status || strings.Contains(checked.stderr, "[cache-readonly]") != (status == 1) {
					t.Errorf("%s: want status %d, got from Julia %+v\nand from check %+v", step, status, loaded, checked)
				}
			}
			haswell := []string{"qemu-x86_64", "-cpu", "Haswell"}

			agree("never precompiled", 1)
			c.env["JULIA_CPU_TARGET"] = "skylake" // It has a few features more.
			c.loads()
			agree("precompiled", 0)
			agree("for a newer CPU", 1, haswell...)

			c.remove("home/.julia/compiled")
			c.env["JULIA_CPU_TARGET"] = "haswell"
			c.loads()
			agree("for Haswell", 0, haswell...)
			for _, flag := range []string{"-O1", "-O3", "-g0", "-g2", "--check-bounds=no", "--inline=no", "--pkgimages=no"} {
				job := []string{"julia", "--startup-file=no", "--project", flag, "-e", "using CUDA_Runtime_jll"}
				loaded := c.run(slices.Concat([]string{"env", readOnly}, job)...)
				checked := c.run(slices.Concat([]string{"env", readOnly, "cudapin", "exec", "--"}, job)...)
				if (loaded.status == 0) == strings.Contains(checked.stderr, "[cache-readonly]") {
					t.Errorf("with %s Julia gives %+v\nand exec %+v", flag, loaded, checked)
				}
			}
			c.loadToolkit("12.6")
			c.pin("version = '12.6'\nlocal = 'true'")
			agree("for another pin", 1)
		})
	}
}

func TestRealUpgradeOfALegacySite(t *testing.T) {
	for _, julia := range julias {
		t.Run(julia, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, julia, "yes")
			c.env["JULIA_LOAD_PATH"] = ":" + c.path("site")
			c.loadToolkit("12.4")
			c.must("cudapin", "site", c.path("site"), "12.4", "--legacy")
			c.loads()

			c.loadToolkit("12.6")
			c.want(c.run("cudapin", "site", c.path("site"), "12.6"), 0, "only actual_version changed")
			c.want(c.run("cudapin", "check"), 0, "[cache-stale]")
			if loaded := c.loads(); loaded != "12.4 local" {
				t.Errorf("after the upgrade Julia loads %s", loaded)
			}

			site := fixture.Snapshot(t, c.path("site"))
			c.tryFix("after the upgrade", "12.6 local")
			if fixture.Snapshot(t, c.path("site")) != site {
				t.Errorf("fix changed the site")
			}
		})
	}
}
