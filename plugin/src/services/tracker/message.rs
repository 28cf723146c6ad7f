use earprint_core::geometry::{HeadPose, wrap_degrees};
use rosc::{OscPacket, OscType};
use serde::{Deserialize, Serialize};

/// No tracker winds up further than this.
const MAX_DEGREES: f32 = 720.0;

/// A tracker's dialect.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    Sparta,
    Iem,
    Adm,
}

impl Preset {
    pub const ALL: [Self; 3] = [Self::Sparta, Self::Iem, Self::Adm];

    pub fn name(self) -> &'static str {
        ["SPARTA", "IEM", "ADM-OSC"][self as usize]
    }

    pub fn address(self) -> &'static str {
        ["/ypr", "/SceneRotator/quaternions", "/adm/lis/ypr"][self as usize]
    }

    pub fn port(self) -> u16 {
        [9000, 9000, 4001][self as usize]
    }

    /// The head's yaw, pitch and roll in Earprint's convention.
    fn angles(self, numbers: &[f32]) -> Option<[f32; 3]> {
        let angles = match (self, numbers) {
            (Self::Sparta, &[yaw, pitch, roll]) => [-yaw, pitch, roll],
            (Self::Adm, &[yaw, pitch, roll]) => [yaw, pitch, roll],
            // It turns the scene, which is the opposite of turning the head.
            (Self::Iem, &[w, x, y, z]) => HeadPose::from_quaternion([w, -x, -y, -z])?.angles(),
            _ => return None,
        };
        angles.iter().all(|angle| angle.abs() <= MAX_DEGREES).then(|| angles.map(wrap_degrees))
    }
}

/// Calls `take` for each well-formed pose in a datagram.
pub fn read(datagram: &[u8], take: &mut impl FnMut(Preset, [f32; 3])) {
    if let Ok(Ok((_, packet))) = std::panic::catch_unwind(|| rosc::decoder::decode_udp(datagram)) {
        visit(&packet, take);
    }
}

fn visit(packet: &OscPacket, take: &mut impl FnMut(Preset, [f32; 3])) {
    let message = match packet {
        OscPacket::Bundle(bundle) => {
            return bundle.content.iter().for_each(|packet| visit(packet, take));
        }
        OscPacket::Message(message) => message,
    };
    let numbers = message.args.iter().map(|argument| match *argument {
        OscType::Float(number) => number,
        OscType::Double(number) => number as f32,
        OscType::Int(number) => number as f32,
        _ => f32::NAN,
    });
    if let Some(preset) = Preset::ALL.into_iter().find(|preset| preset.address() == message.addr)
        && let Some(angles) = preset.angles(&Vec::from_iter(numbers))
    {
        take(preset, angles);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn datagram(address: &str, numbers: &[f32]) -> Vec<u8> {
        let message = rosc::OscMessage {
            addr: address.into(),
            args: numbers.iter().copied().map(OscType::Float).collect(),
        };
        rosc::encoder::encode(&OscPacket::Message(message)).unwrap()
    }

    fn poses(datagram: &[u8]) -> Vec<[f32; 3]> {
        let mut poses = Vec::new();
        read(datagram, &mut |_, angles| poses.push(angles));
        poses
    }

    #[test]
    fn each_dialect_s_turn_to_the_left_is_a_positive_yaw() {
        let (sine, cosine) = 15f32.to_radians().sin_cos();
        for (address, numbers) in [
            ("/ypr", &[-30.0, 0.0, 0.0][..]),
            ("/adm/lis/ypr", &[30.0, 0.0, 0.0]),
            ("/SceneRotator/quaternions", &[cosine, 0.0, 0.0, -sine]),
        ] {
            assert!((poses(&datagram(address, numbers))[0][0] - 30.0).abs() < 1e-3, "{address}");
        }
    }

    #[test]
    fn nonsense_gives_no_pose_and_no_damage_gives_a_wild_one() {
        for numbers in [&[f32::NAN, 0.0, 0.0][..], &[1e30, 0.0, 0.0], &[1.0, 2.0], &[0.0; 4]] {
            assert!(
                Preset::ALL
                    .iter()
                    .all(|preset| poses(&datagram(preset.address(), numbers)).is_empty())
            );
        }
        let good = datagram("/ypr", &[10.0, 20.0, 30.0]);
        for (index, byte) in
            (0..good.len()).flat_map(|index| (0..=255).map(move |byte| (index, byte)))
        {
            let mut damaged = good.clone();
            damaged[index] = byte;
            assert!(
                poses(&damaged)
                    .iter()
                    .chain(&poses(&good[..index]))
                    .flatten()
                    .all(|angle| angle.abs() <= 180.0)
            );
        }
    }
}
