//! An owner's flood: posing its volumes, and taking the walk that suits them.

use super::Flood;
use super::boxes::TooWide;
use super::parts::{PartState, Parts};
use crate::geometry::Sphere;
use crate::id::LandblockId;
use crate::shapes::Volumes;
use crate::watch::Watcher;
use crate::{LimitError, Owner};

/// Room for an owner's volumes, in the frame of its landblock.
#[derive(Default)]
pub struct PosedVolumes {
    spheres: Vec<Sphere>,
    boxes: Vec<PartState>,
}

impl<W: Watcher> Flood<'_, W> {
    /// Lists the cells that an owner reaches. Gives the landblock of its first part when the land
    /// cells were left out because that is not loaded.
    #[inline]
    pub fn spread(
        mut self,
        owner: &Owner,
        PosedVolumes { spheres, boxes }: &mut PosedVolumes,
    ) -> Result<Option<LandblockId>, LimitError> {
        match &owner.collision.volumes {
            Volumes::None => {}
            Volumes::OwnCell => self.add_seed(),
            Volumes::Spheres(own) => {
                let pose = |sphere: &Sphere| Sphere {
                    centre: owner.frame.to_outer(sphere.centre),
                    ..*sphere
                };
                spheres.clear();
                spheres.extend(own.iter().map(pose));
                self.find_cell_list(spheres);
                if !owner.key.is_live() {
                    self.prune();
                }
            }
            Volumes::Boxes(parts) => {
                let mut parts = Parts::new(&owner.frame, parts, boxes);
                let too_wide = |TooWide| LimitError::FloodTooWide(owner.key);
                return self.find_bbox_cell_list(&mut parts).map_err(too_wide);
            }
        }
        Ok(None)
    }
}
