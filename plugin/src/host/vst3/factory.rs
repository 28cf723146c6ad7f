//! Lists the two plugins as the framework would, and makes each within an [`Adapter`].

use std::ffi::c_void;
use std::panic::catch_unwind;

use nice_plug::prelude::Vst3Plugin;
use nice_plug::wrapper::vst3::PluginInfo;

use super::adapter::Adapter;
use super::sdk::Steinberg::*;
use super::sdk::{Class, ComPtr, ComWrapper};
use crate::host::{Earprint, EarprintMulti};

struct Listed {
    info: PluginInfo,
    make: fn() -> Option<ComPtr<FUnknown>>,
}

impl Listed {
    fn new<P: Vst3Plugin>() -> Self {
        let make = || ComWrapper::new(Adapter::<P>::new()?).to_com_ptr();
        Self { info: PluginInfo::for_plugin::<P>(), make }
    }
}

pub struct Factory([Listed; 2]);

impl Factory {
    pub fn new() -> Self {
        Self([Listed::new::<Earprint>(), Listed::new::<EarprintMulti>()])
    }

    /// # Safety
    ///
    /// `answer` is null or can be written to.
    unsafe fn describe<T>(&self, index: i32, answer: *mut T, how: fn(&PluginInfo) -> T) -> tresult {
        match self.0.get(index as usize) {
            Some(listed) if !answer.is_null() => {
                // SAFETY: as the caller promised.
                unsafe { answer.write(how(&listed.info)) };
                kResultOk
            }
            _ => kInvalidArgument,
        }
    }
}

impl Class for Factory {
    type Interfaces = (IPluginFactory, IPluginFactory2, IPluginFactory3);
}

impl IPluginFactoryTrait for Factory {
    unsafe fn getFactoryInfo(&self, info: *mut PFactoryInfo) -> tresult {
        // SAFETY: the host gives a place for the answer.
        unsafe { self.describe(0, info, PluginInfo::create_factory_info) }
    }

    unsafe fn countClasses(&self) -> i32 {
        self.0.len() as i32
    }

    unsafe fn getClassInfo(&self, index: i32, info: *mut PClassInfo) -> tresult {
        // SAFETY: the host gives a place for the answer.
        unsafe { self.describe(index, info, PluginInfo::create_class_info) }
    }

    unsafe fn createInstance(
        &self,
        class: FIDString,
        interface: FIDString,
        object: *mut *mut c_void,
    ) -> tresult {
        if class.is_null() || interface.is_null() || object.is_null() {
            return kInvalidArgument;
        }
        // SAFETY: a class ID is 16 bytes.
        let class = unsafe { class.cast::<[u8; 16]>().read() };
        let Some(listed) = self.0.iter().find(|listed| *listed.info.cid == class) else {
            return kInvalidArgument;
        };
        let Ok(Some(plugin)) = catch_unwind(listed.make) else { return kInternalError };
        let plugin = plugin.as_ptr();
        // SAFETY: the plugin lives until the end of this function, and longer if the query
        // succeeds, since that gives the host a reference of its own.
        unsafe { ((*(*plugin).vtbl).queryInterface)(plugin, interface.cast(), object) }
    }
}

impl IPluginFactory2Trait for Factory {
    unsafe fn getClassInfo2(&self, index: i32, info: *mut PClassInfo2) -> tresult {
        // SAFETY: the host gives a place for the answer.
        unsafe { self.describe(index, info, PluginInfo::create_class_info_2) }
    }
}

impl IPluginFactory3Trait for Factory {
    unsafe fn getClassInfoUnicode(&self, index: i32, info: *mut PClassInfoW) -> tresult {
        // SAFETY: the host gives a place for the answer.
        unsafe { self.describe(index, info, PluginInfo::create_class_info_unicode) }
    }

    unsafe fn setHostContext(&self, _: *mut FUnknown) -> tresult {
        kResultOk
    }
}
