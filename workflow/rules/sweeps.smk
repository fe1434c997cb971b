rule shard:
    output:
        touch(paths.shard("{name}", "{key}", ".done")),
    log:
        paths.log("shard", "{name}.{key}"),
    benchmark:
        paths.log("shard", "{name}.{key}", ".tsv")
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=plan.memory("shard"),
        runtime=plan.runtime("shard"),
    params:
        job=JOB,
    message:
        "Computing shard {wildcards.key} of {wildcards.name}"
    shell:
        "{params.job:q} shard {wildcards.folder:q} {wildcards.name:q} {wildcards.key} 2>&1 | tee {log:q} >&2"


rule table:
    input:
        plan.inputs("table"),
    output:
        paths.table("{name}"),
    log:
        paths.log("table", "{name}"),
    benchmark:
        paths.log("table", "{name}", ".tsv")
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=plan.memory("table"),
        runtime=plan.runtime("table"),
    params:
        job=JOB,
    message:
        "Merging the table {wildcards.name}"
    shell:
        "{params.job:q} table {wildcards.folder:q} {wildcards.name:q} 2>&1 | tee {log:q} >&2"


rule provenance:
    input:
        plan.inputs("provenance"),
    output:
        paths.outputs("provenance", ""),
    log:
        paths.log("provenance", ""),
    benchmark:
        paths.log("provenance", "", ".tsv")
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=plan.memory("provenance"),
        runtime=plan.runtime("provenance"),
    params:
        job=JOB,
    message:
        "Recording the config, versions and checksums"
    shell:
        "{params.job:q} provenance {wildcards.folder:q} 2>&1 | tee {log:q} >&2"
