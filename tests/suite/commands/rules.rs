use crate::support::project::{Project, own_file};

#[test]
fn the_page_in_docs_is_current() {
    let page = String::from_utf8(own_file("docs/rules.md")).unwrap().replace("\r\n", "\n");
    let generated = Project::bare().run("rules --format markdown", 0).stdout;
    assert!(page == generated, "run: floodmark rules --format markdown > docs/rules.md");
}

#[test]
fn the_table_has_each_set_and_marks_the_values_that_none_has() {
    let run = Project::bare().run("rules", 0);
    let row = run.stdout.lines().find(|line| line.starts_with("priority ")).unwrap();
    let row: Vec<_> = row.split_whitespace().collect();
    assert_eq!(row, ["priority", "cylinders", "cylinders", "bsp", "flag", "flag", "flag"]);

    let faults = run.stdout.lines().filter(|line| line.ends_with("(fault)"));
    let faults: Vec<_> = faults.filter_map(|line| line.split_whitespace().next()).collect();
    let expected = "base-parts primitives-first derived unscaled unrotated live-only none none none bounds-centre";
    assert_eq!(faults.join(" "), expected);
}

#[test]
fn two_rule_sets_show_only_where_they_differ() {
    let project = Project::bare();
    let run = project.run("rules acdream-0d62a5ff acdream-4abd1b5e", 0);
    run.says("1 switch differs").says("emission: additive → by-parts");
    assert!(!run.stdout.contains("priority"));
    project.run("rules retail+cap=none", 0).says("cap: none → cylinders");
    project.run("rules openac openac", 0).says("no switch differs");
    project.run("rules retail openak", 2).complains("openac");
    project.run("rules recorded retail", 2).complains("no rule set");
}
