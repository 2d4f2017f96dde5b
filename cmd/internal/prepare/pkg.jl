# What Pkg does for sync. It follows look.jl.

const Pkg = Base.require(PkgId(UUID("44cfe95a-1eb2-52ea-b672-e2afdf69b78f"), "Pkg"))

function install(network, triplets...)
    platforms = map(platform_of, triplets)
    for platform in platforms
        Pkg.instantiate(; platform)
    end
    # Pkg passes over lazy artifacts, and looks for only one artifact of each package.
    sources, _ = walk()
    for (id, source) in sources, platform in platforms
        has_hook(source) && continue
        for (name, entry, file) in absent_artifacts(id, source, platform, network == "offline")
            Pkg.Artifacts.ensure_artifact_installed(name, entry, file; platform)
        end
    end
    unbuilt = [Pkg.PackageSpec(uuid=id.uuid) for (id, source) in sources if is_unbuilt(id, source)]
    isempty(unbuilt) || Pkg.build(unbuilt)
end

# Instantiating runs every artifact hook, each in a Julia of its own, so it is not done twice.
precompile_all(install) = Pkg.precompile(already_instantiated=install == "done")
