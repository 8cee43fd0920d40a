use crate::file::*;
use kugutsu_core::animation::Pose;
use kugutsu_core::scene::MapKind;

pub const VERSION_6: &str = r#"; FBX 6.1.0 project file
FBXHeaderExtension: {
  FBXVersion: 6100
}
Objects: {
  Model: "Model::m", "Mesh" {
    Properties60: {
      Property: "Lcl Translation", "Lcl Translation", "A+",0,0,100
      Property: "Smile", "Number", "A+N",50
    }
    Vertices: 0,0,0,100,0,0
      ,0,100,0,100,100,0
    PolygonVertexIndex: 0,1,-3,1,3,-3
    LayerElementTexture: 0 {
      MappingInformationType: "ByPolygon"
      TextureId: 1,0
    }
    Shape: "Smile" {
      Indexes: 3
      Vertices: 200,0,0
    }
  }
  Material: "Material::paint", "" {
  }
  Texture: "Texture::a", "" {
    FileName: "a.png"
  }
  Texture: "Texture::b", "" {
    FileName: "b.png"
  }
}
Connections: {
  Connect: "OO", "Model::m", "Model::Scene"
  Connect: "OO", "Material::paint", "Model::m"
  Connect: "OO", "Texture::a", "Model::m"
  Connect: "OO", "Texture::b", "Model::m"
}
Takes: {
  Take: "walk" {
    LocalTime: 0,138558474000
    Model: "Model::m" {
      Channel: "Transform" {
        Channel: "T" {
          Channel: "X" {
            KeyVer: 4005
            Key: 0,0,U,s,0,300,n,46186158000,100,L,92372316000,300,C,s,138558474000,0,L
          }
          Channel: "Z" {
            Default: 200
          }
        }
      }
      Channel: "Smile" {
        Key: 0,100,L
      }
    }
  }
}
"#;

#[test]
fn version_6_has_names_for_ids_and_takes_for_stacks() {
    let model = load(VERSION_6);
    assert_near(posed(&model, &Pose::new(&model), "m")[3], [2.0, 1.0, 1.0]);
    for (time, x) in [(0.5, 0.125), (1.5, 2.0), (2.9, 3.0)] {
        assert_near(posed(&model, &Pose::at(&model, &model.clips[0], time), "m")[3], [3.0 + x, 1.0, 2.0]);
    }
}

#[test]
fn version_6_lays_textures_on_polygons() {
    let model = load(VERSION_6);
    let of_face = |face| {
        let material = &model[model.nodes[0].mesh.as_ref().unwrap().material(model.meshes[0].slot(face)).unwrap()];
        (material.name.as_str(), model[material.map(MapKind::BaseColor).unwrap().layers[0].image].name.as_str())
    };
    assert_eq!([of_face(0), of_face(1)], [("paint", "b.png"), ("paint", "a.png")]);
}

#[test]
fn version_5_nests_everything_in_its_models() {
    let model = load(
        r#"FBXHeaderExtension: {
          FBXVersion: 5000
        }
        Model: "Model::root" {
          Channel: "Transform" {
            Channel: "T" {
              Channel: "Y" {
                Default: 500
              }
            }
          }
          Children: "Model::m"
        }
        Model: "Model::m" {
          Material: "Material::red" {
            Diffuse: 1,0,0
            Alpha: 0.5
          }
          Vertices: 0,0,0,100,0,0,0,100,0
          PolygonVertexIndex: 0,1,-3
          Channel: "Visibility" {
            Default: 0
          }
        }
        Takes: {
        }
        "#,
    );
    assert_near(posed(&model, &Pose::new(&model), "m")[1], [1.0, 5.0, 0.0]);
    assert_near(model.materials[0].classic.diffuse, [1.0, 0.0, 0.0]);
    assert_eq!((model.materials[0].opacity, model.nodes[1].visible), (0.5, true));
}

#[test]
fn line_ends_spacing_comments_and_a_byte_order_mark_change_nothing() {
    let variants = [
        VERSION_6.replace('\n', "\r\n"),
        VERSION_6.replace('\n', "\r"),
        VERSION_6.replace(',', " ,\t").replace(": ", " : "),
        VERSION_6.replace('\n', " ; a \"note\": {\n\n"),
        format!("\u{feff}{}", VERSION_6.trim_end()),
    ];
    for variant in variants {
        assert_same(&read(VERSION_6.as_bytes()), &read(variant.as_bytes()));
    }
}
