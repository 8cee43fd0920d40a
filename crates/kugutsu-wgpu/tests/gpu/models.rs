//! The two back ends draw other people's models alike.

use crate::agreement::compare;
use kugutsu::LoadOptions;
use kugutsu::animation::Pose;
use kugutsu::render::Shot;
use std::path::Path;
use std::sync::Arc;

#[test]
#[ignore = "needs KUGUTSU_MODELS and a graphics driver"]
fn real_models_agree() {
    let folder = std::env::var_os("KUGUTSU_MODELS").expect("KUGUTSU_MODELS names the folder of test models");
    let paths: Vec<_> = include_str!("models.txt").lines().filter(|line| !line.starts_with('#')).collect();
    assert!(paths.len() >= 30);
    let disagrees = |path: &&str| {
        let path = Path::new(&folder).join(path);
        let model = Arc::new(LoadOptions { tangents: true, ..Default::default() }.load(&path).unwrap());
        let clip = model.default_clip().map(|clip| &model[clip]);
        let pose = clip.map_or_else(|| Pose::new(&model), |clip| Pose::at(&model, clip, clip.duration() * 0.4));
        let name = path.file_name().unwrap().to_string_lossy();
        !compare(&name, &model, &|backend| Shot::default().still(backend, &pose)).0.is_tolerated()
    };
    assert_eq!(paths.into_iter().filter(disagrees).collect::<Vec<_>>(), [""; 0]);
}
