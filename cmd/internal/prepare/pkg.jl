# What Pkg does for sync. It follows look.jl.

const Pkg = Base.require(PkgId(UUID("44cfe95a-1eb2-52ea-b672-e2afdf69b78f"), "Pkg"))

function remove_damaged(path)
    is_ours(path) || error("$path is damaged, and sync changes only the first depot; have its owner remove it")
    rm(path; recursive=true)
end

function is_cut(cache)
    try
        Base.parse_cache_header(cache)
        false
    catch problem
        problem isa EOFError
    end
end

# Julia does not replace such a file: it throws, and names none.
function remove_cut_caches()
    packages = walk()
    for package in installed(packages), id in [package.id; extensions(package, packages)], depot in DEPOT_PATH
        dir = joinpath(depot, first(Base.cache_file_entry(id)))
        for file in (isdir(dir) ? readdir(dir; join=true) : [])
            endswith(file, ".ji") && is_cut(file) && remove_damaged(file)
        end
    end
end

function install(network, triplets...)
    remove_cut_caches() # A hook may load a package.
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

function precompile_all(install)
    remove_cut_caches()
    # Instantiating runs every artifact hook, each in a Julia of its own, so it is not done twice.
    Pkg.precompile(already_instantiated=install == "done")
end
