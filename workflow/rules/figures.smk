rule figure:
    input:
        plan.inputs("figure"),
    output:
        report(
            paths.figure("{name}", ".png"),
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        paths.figure("{name}", ".pdf"),
    log:
        paths.log("figure", "{name}"),
    benchmark:
        paths.log("figure", "{name}", ".tsv")
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=plan.memory("figure"),
        runtime=plan.runtime("figure"),
    params:
        job=JOB,
        caption=plan.caption,
    message:
        "Drawing the figure {wildcards.name}"
    shell:
        "{params.job:q} figure {wildcards.folder:q} {wildcards.name:q} 2>&1 | tee {log:q} >&2"


rule explorer:
    input:
        plan.inputs("explorer"),
    output:
        report(
            paths.outputs("explorer", "")[0],
            caption="../report/explorer.rst",
            category="Explorer",
            labels={"page": "explorer"},
        ),
    log:
        paths.log("explorer", ""),
    benchmark:
        paths.log("explorer", "", ".tsv")
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=plan.memory("explorer"),
        runtime=plan.runtime("explorer"),
    params:
        job=JOB,
    message:
        "Writing the explorer"
    shell:
        "{params.job:q} explorer {wildcards.folder:q} 2>&1 | tee {log:q} >&2"
