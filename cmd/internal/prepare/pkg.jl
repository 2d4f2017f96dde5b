# What Pkg does for sync. It follows look.jl.

const Pkg = Base.require(PkgId(UUID("44cfe95a-1eb2-52ea-b672-e2afdf69b78f"), "Pkg"))

function install(network, triplets...)
    platforms = map(platform_of, triplets)
    for platform in platforms
        Pkg.instantiate(; platform)
    end
    # Pkg passes over lazy artifacts, and looks for only one artifact of each package.
    for package in values(walk())
        package isa String && error("$package is not in the Manifest, although a package needs it; Pkg.resolve() adds it")
        for platform in platforms, (name, entry, file) in absent_artifacts(package, platform, network == "offline")
            has_hook(package) || Pkg.Artifacts.ensure_artifact_installed(name, entry, file; platform)
        end
        is_unbuilt(package) && Pkg.build(Pkg.PackageSpec(uuid=package.id.uuid))
    end
end

# Instantiating runs every artifact hook, each in a Julia of its own, so it is not done twice.
precompile_all(install) = Pkg.precompile(already_instantiated=install == "done")
