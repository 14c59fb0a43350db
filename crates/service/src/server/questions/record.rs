//! A file's whole tree.

use tianyuan_rules::sgf::{TreeNode, Variations};

use super::{Judged, Question};
use crate::convert::InvalidField;
use crate::proto;

impl Question for proto::ReadRecordRequest {
    type Answer = proto::ReadRecordResponse;

    /// A few bytes can mark every point.
    fn is_heavy(&self) -> bool {
        true
    }

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        if self.game.as_ref().is_some_and(|game| game.sgf_node.is_some()) {
            return Err(InvalidField::new(
                "game.sgf_node",
                "cannot be given, since all nodes are read",
            ));
        }
        let Judged { record, replay, terms, .. } = Judged::new(self.game.as_ref())?;
        let too_large = |error| InvalidField::new("game", error);
        let tree = Variations::of(&record).map_err(too_large)?;
        let nodes = tree.nodes().map_err(too_large)?.into_iter().map(node_message).collect();
        Ok(Self::Answer { nodes, info: tree.info(), terms, warnings: replay.warnings })
    }
}

fn node_message(node: TreeNode) -> proto::RecordNode {
    let marks =
        node.marks.into_iter().map(|(point, text)| proto::Mark { point: point.to_string(), text });
    proto::RecordNode {
        parent: node.parent.map(|parent| parent as u32),
        color: node.mv.map_or(0, |(color, _)| proto::Color::from(color).into()),
        r#move: node.mv.map(|(_, mv)| mv.to_string()).unwrap_or_default(),
        comment: node.comment,
        marks: marks.collect(),
    }
}
