# What Pkg does for sync. It follows uncache.jl.

const Pkg = Base.require(PkgId(UUID("44cfe95a-1eb2-52ea-b672-e2afdf69b78f"), "Pkg"))

installed(packages) = Package[package for package in values(packages) if package isa Package]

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

# Pkg takes any directory for a package's source. Returns whether one was removed.
function remove_hollow_sources(env)
    has_removed = false
    for (uuid, entry) in env.manifest
        entry.tree_hash === nothing && continue
        dir = Pkg.Operations.find_installed(entry.name, uuid, entry.tree_hash)
        named = hasproperty(entry, :entryfile) ? entry.entryfile : nothing
        isfile(joinpath(dir, something(named, "src/$(entry.name).jl"))) && !has_lost_hook(dir) && continue
        # What was built has gone with the source.
        log = build_log(entry.tree_hash)
        isfile(log) && rm(log)
        tell("undo", log)
        isdir(dir) || continue
        remove_damaged(dir)
        has_removed = true
    end
    has_removed
end

# Pkg passes over lazy and hollow artifacts, and looks for only one artifact of each package.
function install_artifacts(package, platform, offline)
    for (name, entry, file) in absent_artifacts(package, platform, offline)
        if is_hollow(entry)
            # Once the directory has gone, only loading shows that a lazy artifact is wanted.
            is_lazy(entry) && foreach(cache -> tell("undo", cache), cheapest_caches())
            remove_damaged(artifact_dir(entry))
        end
        Pkg.Artifacts.ensure_artifact_installed(name, entry, file; platform)
    end
end

function install(network, triplets...)
    remove_cut_caches() # A hook may load a package.
    remove_hollow_sources(Pkg.Types.EnvCache())
    platforms = map(platform_of, triplets)
    for platform in platforms
        Pkg.instantiate(; platform)
    end
    packages = values(walk())
    for package in packages
        package isa String && error("Julia finds no source of $package, and Pkg has none to install")
        foreach(platform -> install_artifacts(package, platform, network == "offline"), platforms)
    end
    unbuilt = filter(is_unbuilt, collect(packages))
    foreach(package -> tell("undo", build_log(tree_of(package))), unbuilt)
    isempty(unbuilt) || Pkg.Operations.build_versions(Pkg.Types.Context(), Set(package.id.uuid for package in unbuilt))
end

function precompile_all(install)
    remove_cut_caches()
    # Instantiating runs every artifact hook, each in a Julia of its own, so it is not done twice.
    Pkg.precompile(already_instantiated=install == "done")
end
