//! A text field whose text counts only once it is left. Half a name may be another's, and half a
//! list no list at all.

use egui::{TextEdit, Ui};

pub struct DraftField<'a> {
    /// It stands in the field while that is empty, and no other field may have it.
    pub name: String,
    pub tip: &'a str,
    pub most_letters: usize,
    pub width: f32,
    /// With more than one, Enter begins a new line.
    pub rows: usize,
}

impl<'a> DraftField<'a> {
    pub fn new(name: String, tip: &'a str, most_letters: usize) -> Self {
        Self { name, tip, most_letters, width: f32::INFINITY, rows: 1 }
    }

    /// Returns whether `text` has taken what was typed.
    pub fn show(&self, ui: &mut Ui, text: &mut String) -> bool {
        let id = ui.scope_id().with(&self.name);
        let draft = ui.data_mut(|data| data.remove_temp::<String>(id));
        let was_drafted = draft.is_some();
        let mut typed = draft.unwrap_or_else(|| text.clone());
        let field = match self.rows {
            1 => TextEdit::singleline(&mut typed),
            rows => TextEdit::multiline(&mut typed).desired_rows(rows),
        };
        let field = field.char_limit(self.most_letters).desired_width(self.width);
        let field = ui.add(field.hint_text(&self.name)).on_hover_text(self.tip);
        ui.ctx().accesskit_node_builder(field.id, |node| node.set_label(&*self.name));
        let is_edited = was_drafted || field.changed();
        if is_edited && field.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, typed));
            return false;
        }
        if is_edited {
            typed.trim().clone_into(text);
        }
        is_edited
    }
}
