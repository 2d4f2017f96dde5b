package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/detect"
)

// The flags and variables that say which nodes a command is about.

func (c *call) nodeFlags() []cli.Flag {
	return []cli.Flag{
		repeated(&c.given.drivers, "driver", "check a compute node that has this driver `VERSION`, and not this node [$CUDAPIN_DRIVER]"),
		repeated(&c.given.gpus, "gpu", "check a compute node that has this `GPU`, such as A100 or sm_80; repeat it or use commas [$CUDAPIN_GPU]"),
		c.platformFlag(),
		either(&c.given.offline, "offline", "the node has no network, so anything that is not downloaded yet is an error [$CUDAPIN_OFFLINE]"),
	}
}

func (c *call) platformFlag() cli.Flag {
	return option(&c.given.platform, "platform", "the node's `PLATFORM`, if it is not this machine's: aarch64, linux/arm64 or a Julia triplet")
}

func (c *call) onFlag() cli.Flag {
	return repeated(&c.given.on, "on", "take these node `TYPES`, or all, and demand that every one passes [$CUDAPIN_ON]")
}

// nodeRequest reads those flags and variables. Whether the command has --on decides whether it reads the node types.
func (c *call) nodeRequest() (request nodes.Request, err error) {
	if request.Flags, err = c.declaredByFlags(); err != nil {
		return request, err
	}
	if request.Flags.Offline, err = c.switchedOn(c.given.offline, "CUDAPIN_OFFLINE"); err != nil {
		return request, err
	}
	if request.Variables, err = c.declaredByVariables(request.Flags); err != nil {
		return request, err
	}
	if lookup(c.command.Flags, "on") != nil {
		c.takeTypes(&request)
	}
	if c.given.on != nil && request.On == nil {
		return request, usagef("--on needs the name of a node type, or all")
	}
	if c.given.on != nil && request.Flags.HasHardware() {
		return request, usagef("--on names node types, so it cannot go with --driver or --gpu")
	}
	return request, nil
}

func (c *call) takeTypes(request *nodes.Request) {
	request.Types = c.nodeTypes
	if on := c.words(c.given.on, "CUDAPIN_ON"); len(on) > 0 {
		request.On, request.OnIsInherited = on, c.given.on == nil
	}
}

func (c *call) declaredByFlags() (declared nodes.Declared, err error) {
	drivers := slices.Compact(c.given.drivers)
	if len(drivers) > 1 {
		return declared, usagef("--driver was given as %s, but a node has one driver", strings.Join(drivers, " and as ")).
			with("to check several kinds of node at once, record them as node types with cudapin nodes add")
	}
	if len(drivers) == 1 {
		if declared.Driver, err = nodes.ParseDriver(drivers[0]); err != nil {
			return declared, usagef("--driver: %w", err)
		}
	}
	if declared.GPUs, err = nodes.ParseGPUs(strings.Join(c.given.gpus, ",")); err != nil {
		return declared, usagef("--gpu: %w", err)
	}
	if text := c.given.platform; text != "" {
		if declared.Platform, err = nodes.ParsePlatform(text); err != nil {
			return declared, usagef("--platform: %w", err)
		}
	}
	return declared, nil
}

// declaredByVariables does not read a variable whose flag was given.
func (c *call) declaredByVariables(flags nodes.Declared) (declared nodes.Declared, err error) {
	if text := c.env["CUDAPIN_DRIVER"]; text != "" && flags.Driver == nil {
		if declared.Driver, err = nodes.ParseDriver(text); err != nil {
			return declared, usagef("CUDAPIN_DRIVER: %w", err)
		}
	}
	if flags.GPUs == nil {
		if declared.GPUs, err = nodes.ParseGPUs(c.env["CUDAPIN_GPU"]); err != nil {
			return declared, usagef("CUDAPIN_GPU: %w", err)
		}
	}
	return declared, nil
}

func chooseNodes(request nodes.Request, own *detect.Driver) (nodes.Set, error) {
	set, err := nodes.Choose(request, own)
	if errors.Is(err, nodes.ErrUnknownType) {
		return set, usagef("%w", err).with("cudapin nodes lists the node types")
	}
	return set, err
}
