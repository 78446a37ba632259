//! The application, its documents and their selections.

use super::*;

impl App {
    pub(crate) fn new(object: plaintool_com::Object) -> Self {
        Self(values::Handle(object))
    }
}

interfaces! {
    interface Any = IDispatch {}

    interface App = ISldWorks {
        method RevisionNumber() -> String;
        get StartupProcessCompleted() -> bool;
        put SetUserControl as UserControl(value: bool) -> ();
        put SetVisible as Visible(value: bool) -> ();
        get ActiveDoc() -> Option<Doc>;
        method GetDocuments() -> Vec<Doc>;
        method NewDocument(TemplateName: &str, PaperSize: swDwgPaperSizes_e, Width: Mm, Height: Mm) -> Option<Doc>;
        method OpenDoc6(FileName: &str, Type: swDocumentTypes_e, Options: swOpenDocOptions_e, Configuration: &str,
            Errors: &mut swFileLoadError_e, Warnings: &mut i32) -> Option<Doc>;
        method GetImportFileData(FileName: &str) -> Option<Any>;
        method LoadFile4(FileName: &str, ArgString: &str, ImportData: Option<&Any>,
            Errors: &mut swFileLoadError_e) -> Option<Doc>;
        method ActivateDoc3(Name: &str, UseUserPreferences: bool, Option: swRebuildOnActivation_e,
            Errors: &mut i32) -> ();
        method CloseDoc(Name: &str) -> ();
        method IsSame(Object1: &Any, Object2: &Any) -> swObjectEquality;
        method GetMathUtility() -> MathUtility;
        method GetMacroMethods(FilePathName: &str, Filter: swMacroMethods_e) -> Vec<String>;
        method RunMacro2(FilePathName: &str, ModuleName: &str, ProcedureName: &str, Options: swRunMacroOption_e,
            Error: &mut swRunMacroError_e) -> bool;
        method GetUserPreferenceStringValue(UserPreference: swUserPreferenceStringValue_e) -> String;
        method GetUserPreferenceToggle(UserPreferenceToggle: swUserPreferenceToggle_e) -> bool;
        method SetUserPreferenceToggle(UserPreferenceValue: swUserPreferenceToggle_e, OnFlag: bool) -> ();
        method GetUserPreferenceIntegerValue(UserPreferenceValue: swUserPreferenceIntegerValue_e) -> i32;
        method SetUserPreferenceIntegerValue(UserPreferenceValue: swUserPreferenceIntegerValue_e, Value: i32) -> ();
        method GetUserPreferenceDoubleValue(UserPreferenceValue: swUserPreferenceDoubleValue_e) -> f64;
        method SetUserPreferenceDoubleValue(UserPreferenceValue: swUserPreferenceDoubleValue_e, Value: f64) -> ();
    }

    interface Doc = IModelDoc2 {
        method GetType() -> swDocumentTypes_e;
        method GetTitle() -> String;
        method SetTitle2(NewTitle: &str) -> ();
        method GetPathName() -> String;
        method GetSaveFlag() -> bool;
        get Visible() -> bool;
        get Extension() -> Extension;
        get FeatureManager() -> FeatureManager;
        get SketchManager() -> SketchManager;
        get SelectionManager() -> SelectionManager;
        method Save3(Options: swSaveAsOptions_e, Errors: &mut swFileSaveError_e, Warnings: &mut i32) -> bool;
        method EditRebuild3() -> ();
        method EditUndo2(Steps: i32) -> ();
        method EditSketch() -> ();
        method ClearSelection2(All: bool) -> ();
        method FirstFeature() -> Option<Feature>;
        method Parameter(StringIn: &str) -> Option<Dimension>;
        method InsertFeatureShell(Thickness: Mm, Outward: bool) -> ();
        method InsertAxis2(AutoSize: bool) -> ();
        method InsertNote(Text: &str) -> Option<Note>;
        method AddDimension2(X: Mm, Y: Mm, Z: Mm) -> Option<DisplayDimension>;
        method AddHorizontalDimension2(X: Mm, Y: Mm, Z: Mm) -> Option<DisplayDimension>;
        method AddVerticalDimension2(X: Mm, Y: Mm, Z: Mm) -> Option<DisplayDimension>;
        method AddDiameterDimension2(X: Mm, Y: Mm, Z: Mm) -> Option<DisplayDimension>;
        method AddRadialDimension2(X: Mm, Y: Mm, Z: Mm) -> Option<DisplayDimension>;
        method ClosestDistance(Object1: &Any, Object2: &Any, Point1: &mut Unused, Point2: &mut Unused) -> Mm;
        method GetModelViewNames() -> Vec<String>;
    }

    interface Part = IPartDoc {
        method GetBodies2(BodyType: swBodyType_e, BVisibleOnly: bool) -> Vec<Body>;
        method GetMaterialPropertyName2(ConfigName: &str, Database: &mut String) -> String;
        method SetMaterialPropertyName2(ConfigName: &str, Database: &str, Name: &str) -> ();
    }

    interface Extension = IModelDocExtension {
        method SaveAs3(Name: &str, Version: swSaveAsVersion_e, Options: swSaveAsOptions_e, ExportData: Option<&Any>,
            AdvancedSaveAsOptions: Option<&Any>, Errors: &mut swFileSaveError_e, Warnings: &mut i32) -> bool;
        method DeleteSelection2(DeleteOptions: swDeleteSelectionOptions_e) -> bool;
        method StartRecordingUndoObject() -> ();
        method FinishRecordingUndoObject2(UndoObjectName: &str, MakeHidden: bool) -> ();
        method GetPersistReference3(DispObj: &Any) -> Box<[u8]>;
        method GetObjectByPersistReference3(PersistId: &[u8], ErrorCode: &mut swPersistReferencedObjectStates_e) -> Option<Entity>;
        method GetCorrespondingEntity2(Entity: &Any) -> Entity;
        method GetMassProperties2(Accuracy: i32, Status: &mut i32, UseSelected: bool) -> Numbers<12>;
        method SetUserPreferenceDouble(UserPref: swUserPreferenceDoubleValue_e, UserPrefOption: swUserPreferenceOption_e,
            Value: f64) -> ();
        method GetUserPreferenceDouble(UserPref: swUserPreferenceDoubleValue_e, UserPrefOption: swUserPreferenceOption_e) -> f64;
        get CustomPropertyManager(ConfigName: &str) -> Properties;
    }

    interface Properties = ICustomPropertyManager {
        method Add3(FieldName: &str, FieldType: swCustomInfoType_e, FieldValue: &str,
            OverwriteExisting: swCustomPropertyAddOption_e) -> swCustomInfoAddResult_e;
        method Get6(FieldName: &str, UseCached: bool, ValOut: &mut String, ResolvedValOut: &mut String,
            WasResolved: &mut bool, LinkToProperty: &mut bool) -> ();
    }

    interface SelectionManager = ISelectionMgr {
        method CreateSelectData() -> SelectData;
    }

    interface SelectData = ISelectData {
        put SetMark as Mark(value: i32) -> ();
    }
}
