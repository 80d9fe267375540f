//! A model as source code that needs nothing of trimtab's.

mod c;
mod rust;

use trimtab_space::model::{Advice, Bound, Feature, Model, Node, Rule, Tree};

/// A language to export to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// A module.
    Rust,
    /// A header, for C99 and later.
    C,
}

impl Language {
    /// Every one.
    pub const ALL: [Language; 2] = [Language::Rust, Language::C];

    /// How it is written.
    pub fn word(self) -> &'static str {
        match self {
            Language::Rust => "rust",
            Language::C => "c",
        }
    }
}

/// Source with `find`, `recognise` and `advise`, which answer as [`Model`]'s own do.
pub fn export(model: &Model, language: Language) -> String {
    match language {
        Language::Rust => fill(model, &rust::Rust),
        Language::C => fill(model, &c::C),
    }
}

/// What differs between the languages.
trait Syntax {
    /// The source, with a line `@NAME` for each part that depends on the model.
    fn template(&self) -> &'static str;
    /// A literal for any text. A user's names appear nowhere else.
    fn text(&self, text: &str) -> String;
    fn number(&self, number: f32) -> String;
    /// The line that opens a block for `condition`.
    fn when(&self, condition: &str) -> String;
    fn pair(&self, site: &str, index: usize) -> String;
    fn is_known(&self, index: usize) -> String;
    fn fits(&self, rule: &Rule) -> String;
    fn give_advice(&self, advice: &Advice) -> String;
    fn give_index(&self, index: usize) -> String;
}

struct Writer<'a> {
    syntax: &'a dyn Syntax,
    text: String,
    depth: usize,
}

fn fill(model: &Model, syntax: &dyn Syntax) -> String {
    let mut writer = Writer { syntax, text: String::new(), depth: 0 };
    for line in syntax.template().lines() {
        writer.depth = 1;
        match line.trim() {
            "@features" => (0..(Feature::ALL.len() + model.extras.len()) as u8).for_each(|slot| {
                writer.line(&format!("{}, // {slot}", syntax.text(model.feature_name(slot))));
            }),
            "@names" => model.known.iter().for_each(|known| writer.line(&format!("{},", syntax.text(&known.name)))),
            "@sites" => model.known.iter().enumerate().for_each(|(index, known)| {
                known.sites.iter().for_each(|site| writer.line(&syntax.pair(&syntax.text(site), index)));
            }),
            "@recognise" => model.recogniser.iter().for_each(|tree| {
                writer.tree(tree, 0, &|writer, &index| {
                    let Some(known) = model.known.get(index as usize) else { return };
                    writer.block(None, &known.likeness, &|writer| writer.line(&syntax.give_index(index as usize)));
                });
            }),
            "@advise" => {
                for (index, known) in model.known.iter().enumerate().filter(|(_, known)| !known.rules.is_empty()) {
                    writer.block(Some(syntax.is_known(index)), &[], &|writer| writer.rules(&known.rules));
                }
                writer.rules(&model.rules);
            }
            _ => writer.text.extend([line, "\n"]),
        }
    }
    writer.text
}

impl Writer<'_> {
    fn line(&mut self, line: &str) {
        self.text.extend([&"    ".repeat(self.depth), line, "\n"]);
    }

    fn nested(&mut self, body: &dyn Fn(&mut Self)) {
        self.depth += 1;
        body(self);
        self.depth -= 1;
    }

    fn block(&mut self, condition: Option<String>, bounds: &[Bound], body: &dyn Fn(&mut Self)) {
        let within = |&Bound { slot, least, most }| {
            format!("{} <= f[{slot}] && f[{slot}] <= {}", self.syntax.number(least), self.syntax.number(most))
        };
        let conditions: Vec<_> = condition.into_iter().chain(bounds.iter().map(within)).collect();
        if conditions.is_empty() {
            return body(self);
        }
        self.line(&self.syntax.when(&conditions.join(&format!("\n{}&& ", "    ".repeat(self.depth + 1)))));
        self.nested(body);
        self.line("}");
    }

    fn rules(&mut self, rules: &[Rule]) {
        for rule in rules {
            self.block(Some(self.syntax.fits(rule)), &rule.covers, &|writer| {
                writer.tree(&rule.tree, 0, &|writer, advice| writer.line(&writer.syntax.give_advice(advice)));
            });
        }
    }

    fn tree<L>(&mut self, tree: &Tree<L>, at: usize, leaf: &dyn Fn(&mut Self, &L)) {
        match &tree.nodes()[at] {
            Node::Leaf(answer) => leaf(self, answer),
            &Node::Split { slot, threshold, above } => {
                let name = Feature::ALL.get(usize::from(slot)).map(|feature| format!(" // {feature}"));
                let condition = self.syntax.when(&format!("f[{slot}] > {}", self.syntax.number(threshold)));
                self.line(&(condition + &name.unwrap_or_default()));
                self.nested(&|writer| writer.tree(tree, above as usize, leaf));
                self.line("} else {");
                self.nested(&|writer| writer.tree(tree, at + 1, leaf));
                self.line("}");
            }
        }
    }
}
