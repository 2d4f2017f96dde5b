package main

import (
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

func checkCommand() command {
	return command{name: "check", summary: "fail if the pin will not work on this machine", flags: checkFlags(), run: runCheck,
		about: `Prints findings on standard error, and nothing when all is well. It never writes
and never touches the network. Exits 1 on an error, or under --strict on a warning.

Examples:
  cudapin check --strict --require '>=12.2 <13'
  cudapin check --driver 535.104.05 --gpu sm_70    # judge a compute node from a login node
  cudapin check --for xla`}
}

func checkFlags(more ...cli.Flag) []cli.Flag {
	return withCommon(append(more,
		toggle("strict", "let warnings fail the check too [$CUDAPIN_STRICT]"),
		repeated("ignore", "leave out the findings with this `CODE`; repeat it or use commas [$CUDAPIN_IGNORE]"),
		option("require", "the version must lie in `RANGE`, such as 12.4 or '>=12.2 <13' [$CUDAPIN_REQUIRE]"),
		forFlag(),
		option("driver", "judge by the driver `VERSION` of the compute node [$CUDAPIN_DRIVER]"),
		repeated("gpu", "judge by the compute node's `GPU`, such as sm_80; repeat it or use commas [$CUDAPIN_GPU]"))...)
}

// checkOptions is what check's flags say.
type checkOptions struct {
	prefs    prefs.Options
	detect   detect.Options
	declared check.Declared
	policy   check.Policy
	// expected, if not nil, leads to the project that the user may think Julia has.
	expected *prefs.Options
}

func (c *call) checkOptions() (opts checkOptions, err error) {
	opts.detect = c.detectOptions(prefs.Version{})
	if opts.prefs, err = c.prefsOptions(); err != nil {
		return opts, err
	}
	if opts.policy, err = c.policy(); err != nil {
		return opts, err
	}
	opts.declared, err = c.declared()
	return opts, err
}

func (c *call) policy() (policy check.Policy, err error) {
	if policy.For, err = c.consumer(); err != nil {
		return policy, err
	}
	if policy.Strict, err = c.strict(); err != nil {
		return policy, err
	}
	policy.Ignore = c.words("ignore")
	for _, code := range policy.Ignore {
		if err := choice("finding code", code, check.Codes()); err != nil {
			return policy, err
		}
	}
	if text := c.setting("require"); text != "" {
		if policy.Require, err = check.ParseRange(text); err != nil {
			return policy, usagef("--require: %w", err)
		}
	}
	return policy, nil
}

func (c *call) declared() (declared check.Declared, err error) {
	if text := c.setting("driver"); text != "" {
		if declared.Driver, err = detect.ParseDriver(text); err != nil {
			return declared, usagef("--driver: %w", err)
		}
	}
	for _, text := range c.words("gpu") {
		gpu, err := check.ParseGPU(text)
		if err != nil {
			return declared, usagef("--gpu: %w", err)
		}
		declared.GPUs = append(declared.GPUs, gpu)
	}
	return declared, nil
}

// evaluate loads the project and judges it on the node.
func (opts checkOptions) evaluate() (*check.Result, error) {
	project, err := check.LoadProject(opts.prefs)
	if err != nil {
		return nil, err
	}
	if opts.expected != nil {
		// If it cannot be loaded, the user cannot have meant it.
		project.Expected, _ = prefs.Load(*opts.expected)
	}
	return check.Evaluate(check.NewNode(opts.detect, opts.declared), project, opts.policy), nil
}

// hostName returns "" if the name is unknown.
func hostName() string {
	name, _ := os.Hostname()
	return name
}

func (c *call) strict() (bool, error) {
	switch text := strings.ToLower(c.variable("strict")); {
	case c.IsSet("strict") || text == "":
		return c.Bool("strict"), nil
	case slices.Contains([]string{"1", "true", "yes", "on"}, text):
		return true, nil
	case slices.Contains([]string{"0", "false", "no", "off"}, text):
		return false, nil
	}
	return false, usagef("CUDAPIN_STRICT must be 1 or 0, not %q", c.variable("strict"))
}

func runCheck(c *call) error {
	opts, err := c.checkOptions()
	if err != nil {
		return err
	}
	return c.gate(opts)
}

// gate checks, and prints the findings or the report.
func (c *call) gate(opts checkOptions) error {
	judged, err := opts.evaluate()
	if err != nil {
		return err
	}
	result := judged.Report(hostName())
	if c.Bool("json") {
		// Nothing goes to standard error, where fleet would take it for a dead node's.
		err = c.out.json(result)
	} else {
		for _, f := range result.Findings {
			c.say(labelOf(f.Severity), "%s [%s]", f.Message, f.Code)
			if f.Fix != nil {
				c.say(fixLabel, "%s", *f.Fix)
			}
		}
	}
	if err == nil && !result.OK {
		return errNo
	}
	return err
}

func labelOf(severity report.Severity) styled {
	return map[report.Severity]styled{report.Error: errorLabel, report.Warning: warningLabel, report.Note: noteLabel}[severity]
}
