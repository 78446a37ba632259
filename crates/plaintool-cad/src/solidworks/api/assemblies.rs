//! Components, mates and interference.

use super::units::Volume;
use super::*;

interfaces! {
    interface Assembly = IAssemblyDoc {
        method GetComponents(ToplevelOnly: bool) -> Vec<Component>;
        method ResolveAllLightWeightComponents(WarnUser: bool) -> ();
        method AddComponent5(CompName: &str, ConfigOption: swAddComponentConfigOptions_e, NewConfigName: &str,
            UseConfigForPartReferences: bool, ExistingConfigName: &str, X: Mm, Y: Mm, Z: Mm) -> Option<Component>;
        method FixComponent() -> ();
        method UnfixComponent() -> ();
        method AddMate5(MateTypeFromEnum: swMateType_e, AlignFromEnum: swMateAlign_e, Flip: bool,
            Distance: Mm, DistanceAbsUpperLimit: Mm, DistanceAbsLowerLimit: Mm,
            GearRatioNumerator: f64, GearRatioDenominator: f64,
            Angle: Degrees, AngleAbsUpperLimit: Degrees, AngleAbsLowerLimit: Degrees,
            ForPositioningOnly: bool, LockRotation: bool, WidthMateOption: i32,
            ErrorStatus: &mut swAddMateError_e) -> ();
        get InterferenceDetectionManager() -> Detector;
    }

    interface Component = IComponent2 {
        get Name2() -> String;
        method GetPathName() -> String;
        method GetModelDoc2() -> Option<Doc>;
        method GetBodies3(BodyType: swBodyType_e, BodiesInfo: &mut Unused) -> Vec<Body>;
        method GetCorresponding(InputObject: &Any) -> Any;
        method GetCorrespondingEntity(Entity: &Entity) -> Entity;
        method GetSuppression2() -> swComponentSuppressionState_e;
        get ExcludeFromBOM() -> bool;
        method IsFixed() -> bool;
        get Transform2() -> Transform;
        put SetTransform2 as Transform2(value: &Transform) -> ();
        method SetTransformAndSolve2(XformIn: &Transform) -> ();
        method Select4(Append: bool, Data: &SelectData, ShowPopup: bool) -> bool;
    }

    interface Detector = IInterferenceDetectionMgr {
        put SetTreatCoincidenceAsInterference as TreatCoincidenceAsInterference(value: bool) -> ();
        put SetTreatSubAssembliesAsComponents as TreatSubAssembliesAsComponents(value: bool) -> ();
        put SetIncludeMultibodyPartInterferences as IncludeMultibodyPartInterferences(value: bool) -> ();
        put SetIgnoreHiddenBodies as IgnoreHiddenBodies(value: bool) -> ();
        method GetInterferences() -> Vec<Overlap>;
        method Done() -> ();
    }

    interface Overlap = IInterference {
        get Components() -> Vec<Component>;
        get Volume() -> Volume;
    }
}
